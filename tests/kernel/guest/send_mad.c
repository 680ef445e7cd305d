// SPDX-License-Identifier: MIT OR Apache-2.0
/*
 * send_mad GID_INDEX IPV4 CLASS
 *
 * Sends a request of a vendor class (0x09 to 0x0f) to the first port's own address, reads it back,
 * and then reads the notice that nobody answered. Each ib_umad event fires once.
 */
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <rdma/ib_user_mad.h>

enum { METHOD_GET = 1, GSI_QP = 1 };
#define GSI_QKEY 0x80010000

struct packet {
	struct ib_user_mad_hdr user;
	__u8 base_version, class, class_version, method;
	__be16 status, class_specific;
	__be64 tid;
	__be16 attribute, reserved;
	__be32 modifier;
	__u8 data[232];
};

static __u32 register_agent(int port, __u8 class)
{
	struct ib_user_mad_reg_req2 request = {
		.qpn = GSI_QP,
		.mgmt_class = class,
		.mgmt_class_version = 1,
		.method_mask = { 1 << METHOD_GET },
	};

	if (ioctl(port, IB_USER_MAD_REGISTER_AGENT2, &request))
		err(1, "register an agent");
	return request.id;
}

static __u32 read_status(int port)
{
	struct packet packet;

	if (read(port, &packet, sizeof(packet)) < 0)
		err(1, "read");
	return packet.user.status;
}

int main(int argc, char **argv)
{
	struct packet packet = {
		.user = {
			.timeout_ms = 200,
			.qpn = htonl(GSI_QP),
			.qkey = htonl(GSI_QKEY),
			.grh_present = 1,
			.hop_limit = 64,
			.gid = { [10] = 0xff, [11] = 0xff },
		},
		.base_version = 1,
		.class_version = 1,
		.method = METHOD_GET,
		.tid = htobe64(0x1234),
		.attribute = htons(0x0010),
		.modifier = htonl(0x01020304),
	};
	int port, received = 0, timed_out = 0;

	if (argc != 4 || inet_pton(AF_INET, argv[2], &packet.user.gid[12]) != 1)
		errx(2, "usage: send_mad GID_INDEX IPV4 CLASS");
	packet.user.gid_index = atoi(argv[1]);
	packet.class = strtol(argv[3], NULL, 0);

	port = open("/dev/infiniband/umad0", O_RDWR);
	if (port < 0)
		err(1, "umad0");
	packet.user.id = register_agent(port, packet.class);
	if (write(port, &packet, sizeof(packet)) != sizeof(packet))
		err(1, "write");
	/* On a busy host the timeout can come first. */
	while (!received || !timed_out) {
		__u32 status = read_status(port);

		if (status == 0)
			received = 1;
		else if (status == ETIMEDOUT)
			timed_out = 1;
		else
			errx(1, "status %u", status);
	}
	return 0;
}
