# Installs a script, a message file and a service that runs the script. The service appends "hello loudly" to
# /var/greeter.log.
apiVersion: v1
kind: Secret
metadata: {name: osc-worker, namespace: kube-system}
stringData:
  osc.yaml: |
    apiVersion: extensions.gardener.cloud/v1alpha1
    kind: OperatingSystemConfig
    spec:
      files:
        - path: /etc/greeter/message
          content:
            inline: {data: hello}
        - path: /opt/bin/greeter
          permissions: 0755
          content:
            inline:
              data: |
                #!/bin/sh
                echo $(cat /etc/greeter/message) $TONE >>/var/greeter.log
                exec sleep infinity
      units:
        - name: greeter.service
          filePaths: [/etc/greeter/message, /opt/bin/greeter]
          content: |
            [Service]
            ExecStart=/opt/bin/greeter
            [Install]
            WantedBy=multi-user.target
          dropIns:
            - name: 10-tone.conf
              content: |
                [Service]
                Environment=TONE=loudly
