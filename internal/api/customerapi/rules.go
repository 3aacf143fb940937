package customerapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/rule/tree"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var errRuleOrTree = problem.Define(problem.Invalid, "rule_or_tree", "give either a rule or a tree", "规则文本和条件树须提供且只能提供其一")

// RuleToConvert is a rule in one of its two forms.
type RuleToConvert struct {
	Rule *string        `json:"rule,omitempty"`
	Tree *tree.RuleNode `json:"tree,omitempty"`
}

// ConvertedRule is a rule in both forms.
type ConvertedRule struct {
	Rule     string             `json:"rule"`
	Tree     tree.RuleNode      `json:"tree" doc:"Read from the rule, so it has no group that makes no difference."`
	Warnings []tree.RuleWarning `json:"warnings,omitempty" nullable:"false" doc:"Where the rule may not pick those who were meant."`
}

func (h *handlers) ruleRoutes() {
	rest.Route(h.router, rest.Operation("POST /rules/convert", "convert-rule", "Convert a rule", http.StatusOK, access.ReadCustomers).
		SkipRuleCheck(),
		h.convertRule)
}

func (h *handlers) convertRule(ctx context.Context, c rest.Caller, in *rest.WithBody[RuleToConvert]) (ConvertedRule, error) {
	if (in.Body.Rule == nil) == (in.Body.Tree == nil) {
		return ConvertedRule{}, errRuleOrTree.New()
	}
	converter, err := h.Customer.Segments.Converter(ctx, c.Merchant.ID)
	if err != nil {
		return ConvertedRule{}, err
	}
	var text string
	if in.Body.Rule != nil {
		text = *in.Body.Rule
	} else {
		text, err = converter.Write(*in.Body.Tree)
		if err != nil {
			return ConvertedRule{}, err
		}
	}
	root, err := converter.Read(text)
	if err != nil {
		return ConvertedRule{}, problem.In("rule", err)
	}
	return ConvertedRule{Rule: text, Tree: root, Warnings: converter.Warnings(text)}, nil
}
