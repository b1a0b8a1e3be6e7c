# shellcheck shell=bash
# Finding free TCP ports from the kernel's tables, without connecting to any. To be sourced.

# Prints the inodes of the sockets that are bound to a port.
sockets_on() {
  local table
  for table in /proc/net/tcp /proc/net/tcp6; do
    [[ ! -e $table ]] || awk -v port="$(printf ':%04X$' "$1")" '$2 ~ port { print $10 }' "$table"
  done
}

# The range lies below the one from which the kernel gives ports to outgoing connections.
free_port() {
  local port
  while port=$((20000 + SRANDOM % 12000)) && [[ -n $(sockets_on "$port") ]]; do :; done
  echo "$port"
}

# holds PID PORT
holds() {
  local inode
  for inode in $(sockets_on "$2"); do
    [[ -z $(find "/proc/$1/fd" -lname "socket:\[$inode\]" 2>/dev/null) ]] || return 0
  done
  return 1
}
