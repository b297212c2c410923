#include "sandbox/interfaces.h"

#include "base/buf.h"

#include <errno.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/ioctl.h>

#define NAME "lo"
#define BYTES_OF(value) ((span){(const char *)&(value), sizeof(value)})

enum { INDEX = 1, MTU = 65536, FLAGS = IFF_UP | IFF_LOOPBACK | IFF_RUNNING };

static void add_attribute(buf *out, uint16_t type, span value)
{
    struct rtattr head = {(uint16_t)RTA_LENGTH(value.len), type};
    buf_add(out, BYTES_OF(head));
    buf_add(out, value);
    while (out->len % RTA_ALIGNTO)
        buf_char(out, '\0');
}

static void add_message(buf *out, struct nlmsghdr head, uint16_t type, span body)
{
    head.nlmsg_type = type;
    head.nlmsg_len = (uint32_t)(sizeof head + body.len);
    buf_add(out, BYTES_OF(head));
    buf_add(out, body);
}

static span describe_link(arena *a)
{
    struct ifinfomsg link = {.ifi_type = ARPHRD_LOOPBACK, .ifi_index = INDEX, .ifi_flags = FLAGS};
    const uint32_t mtu = MTU;
    const char hardware[IFHWADDRLEN] = {0};
    buf body = buf_new(a);
    buf_add(&body, BYTES_OF(link));
    add_attribute(&body, IFLA_IFNAME, BYTES_OF(NAME));
    add_attribute(&body, IFLA_MTU, BYTES_OF(mtu));
    add_attribute(&body, IFLA_ADDRESS, BYTES_OF(hardware));
    return buf_span(&body);
}

static span describe_address(uint8_t family, uint8_t prefix, span host, arena *a)
{
    struct ifaddrmsg address = {family, prefix, IFA_F_PERMANENT, RT_SCOPE_HOST, INDEX};
    buf body = buf_new(a);
    buf_add(&body, BYTES_OF(address));
    add_attribute(&body, IFA_ADDRESS, host);
    return buf_span(&body);
}

span interfaces_describe(span request, uint32_t port, arena *a)
{
    struct {
        struct nlmsghdr head;
        struct rtgenmsg wanted;
    } asked = {0};
    memcpy(&asked, request.ptr, request.len < sizeof asked ? request.len : sizeof asked);
    struct nlmsghdr head = {
        .nlmsg_flags = NLM_F_MULTI, .nlmsg_seq = asked.head.nlmsg_seq, .nlmsg_pid = port};
    const uint32_t v4 = htonl(INADDR_LOOPBACK);
    const int no_error = 0;
    buf out = buf_new(a);
    if (asked.head.nlmsg_type == RTM_GETLINK)
        add_message(&out, head, RTM_NEWLINK, describe_link(a));
    if (asked.head.nlmsg_type == RTM_GETADDR && asked.wanted.rtgen_family != AF_INET6)
        add_message(&out, head, RTM_NEWADDR, describe_address(AF_INET, 8, BYTES_OF(v4), a));
    if (asked.head.nlmsg_type == RTM_GETADDR && asked.wanted.rtgen_family != AF_INET)
        add_message(&out, head, RTM_NEWADDR,
                    describe_address(AF_INET6, 128, BYTES_OF(in6addr_loopback), a));
    add_message(&out, head, NLMSG_DONE, BYTES_OF(no_error));
    return buf_span(&out);
}

static void set_address(struct ifreq *out, uint32_t host)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(host)}};
    memcpy(&out->ifr_addr, &address, sizeof address);
}

static long list(const notice_call *c)
{
    struct ifconf all;
    struct ifreq one = {.ifr_name = NAME};
    set_address(&one, INADDR_LOOPBACK);
    if (!notice_bytes(&all, sizeof all, &c->notice, 2))
        return -EFAULT;
    all.ifc_len = !all.ifc_buf || all.ifc_len >= (int)sizeof one ? (int)sizeof one : 0;
    return (!all.ifc_buf || notice_write(c, (uintptr_t)all.ifc_buf, &one, (size_t)all.ifc_len)) &&
                   notice_write(c, c->notice.data.args[2], &all, sizeof all)
               ? 0
               : -EFAULT;
}

static bool fill(struct ifreq *out, uint32_t command)
{
    *out = (struct ifreq){.ifr_name = NAME};
    if (command == SIOCGIFINDEX || command == SIOCGIFNAME)
        out->ifr_ifindex = INDEX;
    else if (command == SIOCGIFFLAGS)
        out->ifr_flags = FLAGS;
    else if (command == SIOCGIFMTU)
        out->ifr_mtu = MTU;
    else if (command == SIOCGIFHWADDR)
        out->ifr_hwaddr.sa_family = ARPHRD_LOOPBACK;
    else if (command == SIOCGIFADDR || command == SIOCGIFNETMASK)
        set_address(out, command == SIOCGIFADDR ? INADDR_LOOPBACK : IN_CLASSA_NET);
    else
        return false;
    return true;
}

long interfaces_ioctl(const notice_call *c)
{
    uint32_t command = (uint32_t)c->notice.data.args[1];
    struct ifreq asked;
    struct ifreq answer;
    if (command == SIOCGIFCONF)
        return list(c);
    if (!fill(&answer, command))
        return -ENOTTY;
    if (!notice_bytes(&asked, sizeof asked, &c->notice, 2))
        return -EFAULT;
    if (command == SIOCGIFNAME ? asked.ifr_ifindex != INDEX
                               : strncmp(asked.ifr_name, NAME, sizeof NAME) != 0)
        return -ENODEV;
    return notice_write(c, c->notice.data.args[2], &answer, sizeof answer) ? 0 : -EFAULT;
}
