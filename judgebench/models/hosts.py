"""Tells which hosts receive the text that is sent to an address. It looks up no name, as the answer could change."""

from ipaddress import ip_address
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass_environment  # type: ignore[attr-defined]

from judgebench.errors import InputError
from judgebench.messages import worded

UNKNOWN_HOST = "a host that the address does not name"


class Proxy(str):
    """Names a proxy in a list of hosts."""


def host_of(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return UNKNOWN_HOST
    # HTTP libraries disagree on where the host ends in an address with a backslash.
    return parts.hostname if parts.hostname and "\\" not in parts.netloc else UNKNOWN_HOST


def is_this_machine(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def proxy_for(url: str) -> str | None:
    """Gives the host of the environment's proxy, if it would carry a request to this address."""
    proxies, host = getproxies(), host_of(url)
    proxy = proxies.get(url.partition(":")[0].lower()) or proxies.get("all")
    exempt = {name.strip().lower() for name in proxies.get("no", "").split(",")}
    # Libraries read NO_PROXY's patterns differently, so only an exact name vouches for this machine.
    by_pattern = not is_this_machine(host) and proxy_bypass_environment(host, proxies)
    if not proxy or by_pattern or exempt & {"*", host}:
        return None
    return host_of(proxy if "://" in proxy else f"http://{proxy}")


def route(url: str) -> list[str]:
    """Gives the hosts other than this machine that a request to an HTTP address reaches."""
    host, proxy = host_of(url), proxy_for(url)
    hosts = [] if is_this_machine(host) else [host]
    return [*hosts, Proxy(worded("the_proxy", host=proxy))] if proxy and not is_this_machine(proxy) else hosts


def refuse_remote_hosts(sender: str, hosts: list[str]) -> None:
    """Raises InputError if `hosts` is not empty, for a run that must stay on this machine."""
    if hosts:
        advice = worded("add_to_no_proxy") if isinstance(hosts[0], Proxy) else worded("what_is_local")
        raise InputError(worded("host_not_local", sender=sender, hosts=", ".join(hosts), advice=advice))
