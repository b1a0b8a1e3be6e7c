# Adds the plugin to davit's image. Build the plugin first, on Debian 12 as that image is, and link statically
# any library that davit's image lacks.
ARG DAVIT_IMAGE=davit:@version@
FROM ${DAVIT_IMAGE}
COPY build/@name@.so /usr/lib/davit/plugins/
