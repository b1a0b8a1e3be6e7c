# shellcheck shell=bash
# A control group of one's own in every hierarchy, of version 1 or 2. To be sourced.

has_only_cgroup2() { [[ -e /sys/fs/cgroup/cgroup.controllers ]]; }

# Prints the mount point, type and options of each hierarchy.
hierarchies() { findmnt --raw --noheadings --types cgroup,cgroup2 --output TARGET,FSTYPE,FS-OPTIONS | grep ^/sys/fs/cgroup; }

# cgroups_named NAME prints where they belong: below the caller's, whose limits then still hold. Version 2
# gives no controllers to the children of a group that has processes, so there it is at the top.
cgroups_named() {
  if has_only_cgroup2; then echo "/sys/fs/cgroup/$1" && return; fi
  local controllers path mount root
  while IFS=: read -r _ controllers path; do
    controllers=${controllers#name=}
    mount=/sys/fs/cgroup/${controllers:-unified}
    root=$(findmnt --noheadings --output FSROOT --mountpoint "$mount") || continue
    path=${path#"${root%/}"}
    echo "$mount${path%/}/$1"
  done </proc/self/cgroup
}

# join_cgroups DIRECTORY... makes them, and moves this shell there.
join_cgroups() {
  local group file
  for group; do
    mkdir "$group"
    # A new cpuset of version 1 has no processors, and so takes no process.
    for file in cpuset.cpus cpuset.mems; do
      has_only_cgroup2 || [[ ! -e $group/$file ]] || cat "$group/../$file" >"$group/$file"
    done
    echo "$BASHPID" >"$group/cgroup.procs"
  done
}

# In new cgroup and mount namespaces, makes /sys/fs/cgroup show only the groups that were joined.
mount_own_cgroups() {
  local listed mount type options name controller
  if has_only_cgroup2; then
    umount --recursive /sys/fs/cgroup
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    # Controllers can be handed down only once no process is left at the top.
    join_cgroups /sys/fs/cgroup/init
    sed -E 's/[^ ]+/+&/g' /sys/fs/cgroup/cgroup.controllers >/sys/fs/cgroup/cgroup.subtree_control
    return
  fi
  listed=$(hierarchies)
  umount --recursive /sys/fs/cgroup
  mount -t tmpfs tmpfs /sys/fs/cgroup
  while read -r mount type options; do
    mount --mkdir -t "$type" -o "${options/,release_agent=*,/,}" cgroup "$mount"
    name=${mount##*/}
    [[ $name != *,* ]] || for controller in ${name//,/ }; do ln -s "$name" "/sys/fs/cgroup/$controller"; done
  done <<<"$listed"
}

# remove_cgroups DIRECTORY... waits for their processes to finish dying.
remove_cgroups() {
  local group deadline=$((SECONDS + 60))
  for group; do
    while [[ -d $group ]] && ! find "$group" -depth -type d -delete 2>/dev/null; do
      ((SECONDS < deadline)) || { echo "cannot remove $group" >&2 && break; }
      sleep 0.05
    done
  done
}
