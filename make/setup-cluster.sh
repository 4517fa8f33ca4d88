# What the program needs to join a cluster, and what `make cluster` and `make test-cluster` need to run one;
# make/setup.sh sources this.
need_header nats/nats.h libnats-dev

# Installing Debian's package would start a server, so it is only unpacked.
after_packages_nats_server() {
    unpack_tool nats-server ./usr/sbin/nats-server
}

case " ${GOALS-} " in *" cluster "* | *"-cluster "*) options="$options--cluster " ;; esac
if wants --cluster; then
    need_command openssl openssl
    /usr/bin/python3 -c 'import yaml' 2>/dev/null || missing="$missing python3-yaml"
    has nats-server || [ -x build/tools/bin/nats-server ] || later="$later nats_server"
fi
