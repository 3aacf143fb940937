package egress

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// Policy is the operator's rule for where connections may go, and whether through a proxy. Its zero value reaches
// public addresses only, and directly.
type Policy struct {
	// AllowPrivate turns the check of addresses off.
	AllowPrivate bool
	// Allowed is the networks that are reached though they are private, and never through the proxy.
	Allowed []netip.Prefix
	// Proxy is an http or https proxy that takes CONNECT, or nil.
	Proxy *url.URL
}

// Anywhere is for addresses that no merchant chooses.
var Anywhere = Policy{AllowPrivate: true}

// ErrPrivate refuses a target on a private network.
var ErrPrivate = problem.Define(problem.Invalid, "private_address",
	"this address is private or local, and the operator does not allow those",
	"此地址属于内网或本机，需由运维人员放开限制")

func errPrivate() error {
	return ErrPrivate.New().WithHint("the operator can list its network in --allowed-networks")
}

// errNeedsTLS refuses a name whose real address only a proxy or a tunnel learns. It could be a private one, and then
// nothing but a certificate for that name shows that the server is the merchant's.
var errNeedsTLS = &Failure{Code: "needs_tls"}

func (p Policy) isAllowed(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	return slices.ContainsFunc(p.Allowed, func(network netip.Prefix) bool { return network.Contains(address) })
}

// checkAddress is the guard against private addresses. It sees the address that is about to be dialled, so no DNS
// answer can get round it.
func (p Policy) checkAddress(address netip.Addr, certified bool) error {
	switch {
	case p.AllowPrivate || isPublic(address):
		return nil
	case !p.isAllowed(address):
		return errPrivate()
	case isFake(address) && !certified:
		return errNeedsTLS
	}
	return nil
}

// checkHost catches a mistake when a channel is made, without a lookup.
func (p Policy) checkHost(host string) error {
	if address, err := netip.ParseAddr(host); err == nil {
		return p.checkAddress(address, true)
	}
	if strings.EqualFold(host, "localhost") && !p.isAllowed(netip.IPv6Loopback()) {
		return p.checkAddress(netip.AddrFrom4([4]byte{127, 0, 0, 1}), true)
	}
	return nil
}

// route returns the host to ask the proxy for, or "" if the target is dialled directly. The addresses are what its name
// resolves to here, which in a closed network is often nothing.
func (p Policy) route(to origin, addresses []netip.Addr) (string, error) {
	addresses = slices.DeleteFunc(slices.Clone(addresses), isFake)
	_, parseErr := netip.ParseAddr(to.host)
	switch {
	case slices.ContainsFunc(addresses, func(a netip.Addr) bool { return p.isAllowed(a) || !isPublic(a) }),
		len(addresses) == 0 && parseErr == nil:
		return "", nil // checkAddress sees the address when it is dialled.
	case p.AllowPrivate:
		return to.host, nil
	case len(addresses) == 0 && isLocalName(to.host):
		return "", errPrivate()
	case to.certified: // By name, since proxies allow sites by their names.
		return to.host, nil
	case len(addresses) == 0:
		return "", errNeedsTLS
	}
	// By the address that was checked, since the proxy's own lookup could get another answer.
	preferred := max(slices.IndexFunc(addresses, func(a netip.Addr) bool { return a.Unmap().Is4() }), 0)
	return addresses[preferred].Unmap().String(), nil
}
