"""Which network addresses anyone's link may lead to."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")


def is_public(text: str) -> bool:
    try:
        address = ip_address(text.partition("%")[0])
    except ValueError:
        return False
    if isinstance(address, IPv6Address):
        # These forms carry an IPv4 address, which is where the packets end up.
        inner = address.ipv4_mapped or address.sixtofour
        if address in _NAT64:
            inner = IPv4Address(int(address) & 0xFFFFFFFF)
        if inner is None and (address.teredo or address not in _GLOBAL_UNICAST):
            return False
        address = inner or address
    return address.is_global and not address.is_multicast and not address.is_reserved
