# SPDX-License-Identifier: MIT OR Apache-2.0
# shellcheck shell=dash
# RDMA traffic with no hardware: the guest talks to itself over a dummy interface.

address=192.0.2.1

rxe_up() {
	ip link set lo up
	ip link show dummy0 >/dev/null 2>&1 || ip link add dummy0 type dummy
	ip address add $address/24 dev dummy0
	ip link set dummy0 up
	rdma link add rxe0 type rxe netdev dummy0
	wait_for gid_index
}

rxe_down() { rdma link delete rxe0; }

# Where the port's table has the IPv4 address.
gid_index() {
	grep -ls ffff:c000:0201 /sys/class/infiniband/rxe0/ports/1/gids/* | grep -o '[0-9]*$'
}

is_listening() { rdma resource show cm_id | grep -q LISTEN; }

# A connection, and then datagrams.
cm_traffic() {
	rping -s -a $address -C 3 &
	wait_for is_listening
	# rping's threads race as it exits, so its output is the judge and not its status.
	[ "$(rping -c -v -a $address -C 3 | grep -c '^ping data')" = 3 ]
	wait $! || true
	udaddy -b $address &
	wait_for is_listening
	udaddy -s $address
	wait $!
}

# mad_traffic CLASS
mad_traffic() { send_mad "$(gid_index)" $address "$1"; }

rdma_workload() {
	rxe_up
	cm_traffic
	mad_traffic 0x09
	rxe_down
}
