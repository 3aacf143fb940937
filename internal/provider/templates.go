package provider

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
)

// Templater is a sender that takes no free text, only the values for a template that its provider has approved.
type Templater interface {
	// Catalogue fetches all of the account's signatures and templates. Its error holds no secret.
	Catalogue(ctx context.Context) (Catalogue, error)
	// CheckValue returns the code of why the provider would refuse a value, or "". It does no I/O.
	CheckValue(kind sms.Kind, value string) string
}

// FilingReader is a Templater whose provider reports a signature's registration with each mainland carrier.
type FilingReader interface {
	// Filing returns an unknown filing if this account may not read it. An error is a temporary failure.
	Filing(ctx context.Context, signature string) (sms.Filing, error)
}

// Approved names a signature and a template as their provider knows them.
type Approved struct{ Signature, Code string }

// Value is what fills one variable, under the provider's name for it.
type Value struct{ Name, Text string }

// Review is how far an approval has got.
type Review string

// The states of a review.
const (
	InReview Review = "pending"
	Passed   Review = "approved"
	Declined Review = "refused"
)

// Catalogue is what an account has filed with its provider.
type Catalogue struct {
	Signatures []FiledSignature `json:"signatures" nullable:"false"`
	Templates  []FiledTemplate  `json:"templates" nullable:"false"`
}

// Use restricts what a signature may be used for.
type Use string

// The uses.
const (
	ForAll      Use = ""
	ForCodes    Use = "codes"
	ForMainland Use = "mainland"
	ForAbroad   Use = "abroad"
)

// FiledSignature is a sender's name that was submitted for review. Several may have the same name.
type FiledSignature struct {
	Name    string `json:"name"`
	OnlyFor Use    `json:"only_for,omitempty" enum:"codes,mainland,abroad" doc:"Missing if it serves every template."`
	State   Review `json:"state" enum:"pending,approved,refused" doc:"The provider's own review. Carriers may block it all the same."`
	Reason  string `json:"reason,omitempty" doc:"Why it was refused."`
	// Carriers takes a call for each signature, so a Templater leaves it out.
	Carriers sms.Filing `json:"carriers,omitempty" doc:"Its filing with each mainland carrier, where the provider tells."`
}

// FiledTemplate is a template that was submitted for review.
type FiledTemplate struct {
	Code    string   `json:"code"`
	Name    string   `json:"name"`
	Kind    sms.Kind `json:"kind,omitempty" enum:"marketing,notice,code" doc:"Missing if the provider does not say."`
	Wording string   `json:"wording" doc:"With each variable as ${name}. One that the provider numbers is ${1}."`
	Abroad  bool     `json:"abroad" doc:"Whether it is for numbers outside mainland China, and only for those."`
	State   Review   `json:"state" enum:"pending,approved,refused"`
	Reason  string   `json:"reason,omitempty" doc:"Why it was refused."`
}
