"""Every name here resolves through a fake, and only this file's loopback servers are ever dialled."""

import httpx2
import pytest

from seed_agents import net
from tests.support.certificates import trusted_as
from tests.support.own_network import serving


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.9", "192.168.1.1", "169.254.7.7", "100.64.0.1"),
        *("224.0.0.1", "192.0.0.100", "::1", "::", "fe80::1", "fd00::1", "ff02::1", "::ffff:127.0.0.1"),
        *("::10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::", "fe80::1%lo", "2001::1"),
    ],
)
async def test_one_private_address_among_public_ones_refuses_the_name(names, address):
    names["mixed.test"] = ["93.184.215.14", address]
    with pytest.raises(net.AddressRefused, match=r"mixed\.test is a private"):
        await net.PUBLIC.resolve("mixed.test", 80)
    assert await net.ANYWHERE.resolve("mixed.test", 80) == names["mixed.test"]


async def test_public_addresses_are_returned_in_order(names):
    names["public.test"] = ["2606:2800:21f::1", "93.184.215.14", "64:ff9b::5db8:d70e"]
    assert await net.PUBLIC.resolve("public.test", 443) == names["public.test"]


async def test_an_allowed_host_may_be_limited_to_a_port():
    policy = net.Policy(frozenset({" Site.Test:8080", "[::1]:9"}))
    assert await policy.resolve("site.test", 8080) == ["127.0.0.1"]
    assert await policy.resolve("::1", 9) == ["::1"]
    with pytest.raises(net.AddressRefused):
        await policy.resolve("site.test", 8081)


def test_an_empty_list_of_hosts_allows_none():
    assert not any(net.Policy(frozenset({""})).trusts(host, 80) for host in ("", "."))


async def test_an_unknown_host_is_named():
    async with net.http_client(net.ANYWHERE) as http:
        with pytest.raises(httpx2.ConnectError, match=r"Could not find the host missing\.test"):
            await http.get("http://missing.test/")


@pytest.mark.parametrize("host", ["site.test", "127.0.0.1"])
async def test_a_refused_host_is_never_dialled(host):
    async with serving() as (port, received), net.http_client(net.PUBLIC) as http:
        with pytest.raises(httpx2.ConnectError, match="private or local"):
            await http.get(f"http://{host}:{port}/")
    assert received == []


async def test_a_redirect_is_checked_too():
    async with (
        serving() as (inner, inner_received),
        serving(f"302 Found\r\nLocation: http://other.test:{inner}/") as (outer, outer_received),
        net.http_client(net.Policy(frozenset({"site.test"})), follow_redirects=True) as http,
    ):
        with pytest.raises(httpx2.ConnectError, match=r"other\.test is a private"):
            await http.get(f"http://site.test:{outer}/")
    assert (len(outer_received), inner_received) == (1, [])


async def test_the_next_address_is_tried_when_one_is_closed(names):
    names["site.test"] = ["127.0.0.2", "127.0.0.1"]
    async with serving() as (port, _), net.http_client(net.ANYWHERE) as http:
        assert (await http.get(f"http://site.test:{port}/")).status_code == 200


async def test_tls_goes_by_name_after_a_single_lookup(names, tmp_path, monkeypatch):
    tls = trusted_as("site.test", tmp_path, monkeypatch)
    async with serving(tls=tls) as (port, received), net.http_client(net.ANYWHERE) as http:
        await http.get(f"https://site.test:{port}/")
        assert names.looked_up == ["site.test"]
        assert f"Host: site.test:{port}" in received[0]
        with pytest.raises(httpx2.ConnectError, match="Hostname mismatch"):
            await http.get(f"https://other.test:{port}/")


async def test_a_proxy_gets_only_permitted_hosts_and_never_loopback(monkeypatch):
    async with serving() as (proxy, proxied), serving() as (port, direct):
        monkeypatch.setattr(net, "getproxies", lambda: {"http": f"127.0.0.1:{proxy}"})
        async with net.http_client(net.Policy(frozenset({"only-the-proxy-knows.test", "127.0.0.1"}))) as http:
            await http.get("http://only-the-proxy-knows.test/page")
            await http.get(f"http://127.0.0.1:{port}/")
            with pytest.raises(httpx2.ConnectError, match="private or local"):
                await http.get("http://site.test/")
    assert [head.split()[1] for head in proxied] == ["http://only-the-proxy-knows.test/page"]
    assert len(direct) == 1
