package aliyun

import (
	"context"
	"net/url"
	"strconv"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

// The values of OuterTemplateType. TemplateType numbers the same kinds otherwise.
var kinds = map[smsapi.Scalar]sms.Kind{"0": sms.Code, "1": sms.Notice, "2": sms.Marketing}

// The values of BusinessType that restrict a signature to some templates.
var uses = map[string]provider.Use{"验证码类型": provider.ForCodes}

const abroadType = "3"

// catalogueItem is a signature or a template.
type catalogueItem struct {
	SignName, TemplateCode, TemplateName, TemplateContent string
	OuterTemplateType                                     smsapi.Scalar
	AuditStatus, BusinessType                             string
	Reason                                                struct{ RejectInfo, RejectSubInfo string }
}

func (s *sender) Check(ctx context.Context) provider.Result {
	_, _, err := s.listPage(ctx, "QuerySmsSignList", 0)
	return smsapi.CheckResult(err)
}

func (s *sender) CheckValue(_ sms.Kind, value string) string { return s.config.Check(value) }

func (s *sender) Catalogue(ctx context.Context) (provider.Catalogue, error) {
	signatures, err := s.list(ctx, "QuerySmsSignList")
	if err != nil {
		return provider.Catalogue{}, err
	}
	templates, err := s.list(ctx, "QuerySmsTemplateList")
	if err != nil {
		return provider.Catalogue{}, err
	}
	return provider.Catalogue{Signatures: xslices.Map(signatures, catalogueItem.signature), Templates: xslices.Map(templates, catalogueItem.template)}, nil
}

func (s *sender) list(ctx context.Context, action string) ([]catalogueItem, error) {
	return smsapi.AllPages(func(index int) ([]catalogueItem, bool, error) { return s.listPage(ctx, action, index) })
}

func (s *sender) listPage(ctx context.Context, action string, index int) (items []catalogueItem, last bool, err error) {
	var parsed struct {
		TotalCount                   smsapi.Scalar
		SmsSignList, SmsTemplateList []catalogueItem
	}
	err = s.query(ctx, action, url.Values{"PageIndex": {strconv.Itoa(index + 1)}, "PageSize": {strconv.Itoa(pageSize)}}, &parsed)
	items = append(append(items, parsed.SmsSignList...), parsed.SmsTemplateList...)
	return items, isLast(index, len(items), parsed.TotalCount), err
}

func (f catalogueItem) signature() provider.FiledSignature {
	state, reason := f.review()
	return provider.FiledSignature{Name: f.SignName, OnlyFor: uses[f.BusinessType], State: state, Reason: reason}
}

func (f catalogueItem) template() provider.FiledTemplate {
	state, reason := f.review()
	return provider.FiledTemplate{
		Code: f.TemplateCode, Name: f.TemplateName, Kind: kinds[f.OuterTemplateType], Wording: f.TemplateContent,
		Abroad: f.OuterTemplateType == abroadType, State: state, Reason: reason,
	}
}

func (f catalogueItem) review() (state provider.Review, reason string) {
	switch f.AuditStatus {
	case "AUDIT_STATE_PASS":
		return provider.Passed, ""
	case "AUDIT_STATE_NOT_PASS":
		return provider.Declined, strings.TrimSpace(f.Reason.RejectInfo + " " + f.Reason.RejectSubInfo)
	case "AUDIT_STATE_CANCEL", "AUDIT_SATE_CANCEL": // Aliyun documents both spellings.
		return provider.Declined, ""
	}
	return provider.InReview, ""
}
