// Package access defines permissions. Each route requires some scopes, a role is a set of scopes, and an API key has
// the scopes that it was granted.
package access

import (
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Scope is one right.
type Scope string

// A merchant's scopes.
const (
	ReadCustomers    Scope = "customers:read"
	WriteCustomers   Scope = "customers:write"
	ReadCampaigns    Scope = "campaigns:read"
	WriteCampaigns   Scope = "campaigns:write"
	ApproveCampaigns Scope = "campaigns:approve"
	SendCampaigns    Scope = "campaigns:send"
	SendMessages     Scope = "messages:send"
	ReadPhones       Scope = "phones:read"
	Export           Scope = "data:export"
	WriteChannels    Scope = "channels:write"
	WriteSettings    Scope = "settings:write"
	ReadAudit        Scope = "audit:read"
	ReadReceivables  Scope = "receivables:read"
	WriteReceivables Scope = "receivables:write"
	WriteJobs        Scope = "jobs:write"
)

const (
	// Everything stands for all of a merchant's scopes, those that later releases add included.
	Everything Scope = "*"
	// ManageTeam comes only with Everything, since whoever has it can make themselves an owner.
	ManageTeam Scope = "team:manage"
	// Administer is the platform's own, and no merchant has it.
	Administer Scope = "platform:administer"
)

// Scopes is a set of rights.
type Scopes []Scope

// MerchantScopes is what Everything stands for.
var MerchantScopes = Scopes{
	ReadCustomers, WriteCustomers, ReadCampaigns, WriteCampaigns, ApproveCampaigns, SendCampaigns, SendMessages,
	ReadPhones, Export, WriteChannels, WriteSettings, ManageTeam, ReadAudit, ReadReceivables, WriteReceivables, WriteJobs,
}

// Has reports whether the set holds a scope.
func (s Scopes) Has(scope Scope) bool {
	return slices.Contains(s, scope) || scope != Administer && slices.Contains(s, Everything)
}

// FirstMissing returns the first needed scope that the set does not hold, or "" if it holds them all.
func (s Scopes) FirstMissing(needed Scopes) Scope {
	if i := slices.IndexFunc(needed, func(scope Scope) bool { return !s.Has(scope) }); i >= 0 {
		return needed[i]
	}
	return ""
}

// Expand returns the set with Everything replaced by the scopes that it stands for.
func (s Scopes) Expand() Scopes {
	if slices.Contains(s, Everything) {
		return MerchantScopes
	}
	return s
}

// ReadOnly reports whether nothing can be changed with these scopes.
func (s Scopes) ReadOnly() bool {
	return Scopes{ReadCustomers, ReadCampaigns, ReadPhones, ReadAudit, ReadReceivables}.FirstMissing(s) == ""
}

// CanSend reports whether the set names a scope that sends messages. A suspended merchant may not use those scopes.
func (s Scopes) CanSend() bool {
	return slices.Contains(s, SendCampaigns) || slices.Contains(s, SendMessages)
}

// Role is what a user is to a merchant or, for Admin, to the platform.
type Role string

// The roles.
const (
	Owner    Role = "owner"
	Marketer Role = "marketer"
	Finance  Role = "finance"
	Viewer   Role = "viewer"
	Admin    Role = "admin"
)

var scopesOf = map[Role]Scopes{
	Owner: {Everything},
	Marketer: {
		ReadCustomers, ReadCampaigns, ReadPhones, Export, ApproveCampaigns, WriteCustomers, WriteCampaigns, SendCampaigns, SendMessages, WriteJobs,
	},
	Finance: {ReadCustomers, ReadCampaigns, ReadPhones, Export, ApproveCampaigns, ReadAudit, ReadReceivables, WriteReceivables, WriteJobs},
	Viewer:  {ReadCustomers, ReadCampaigns, ReadReceivables},
	Admin:   {Administer},
}

// Scopes returns what the role may do, which is nothing for an unknown one.
func (r Role) Scopes() Scopes { return scopesOf[r] }

// Limit returns the granted scopes of an API key that a creator with this role also has. ApproveCampaigns is left out,
// because only people may approve. A role that has Everything limits nothing.
func (r Role) Limit(granted Scopes) Scopes {
	if slices.Contains(r.Scopes(), Everything) {
		return granted
	}
	return slices.DeleteFunc(append(Scopes{}, granted.Expand()...), func(scope Scope) bool {
		return scope == ApproveCampaigns || !r.Scopes().Has(scope)
	})
}

// Actor is who does something: a user, or an API key.
type Actor struct {
	Kind string   `json:"kind" enum:"user,key"`
	ID   ident.ID `json:"id"`
	Name string   `json:"name"`
	// Person is the user, or the user who created the key. It is 0 for a key created on the command line.
	Person ident.ID `json:"-"`
}

// The kinds of actor.
const (
	User = "user"
	Key  = "key"
)
