package terms

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// maxMonths roughly matches the limit of three digits on days.
const maxMonths = 36

// fragments expands the placeholders that several patterns share. Each number is captured in a group named for its unit.
var fragments = strings.NewReplacer(
	"SPAN", `(?:(?P<days>\d{1,3})(?:天|日|个?自然日|(?:calendar|net)?days?|d)?|(?P<weeks>\d{1,2})(?:周|个?星期|weeks?)|(?P<months>\d{1,2})(?:个月|months?))`,
	"DAY", `(?P<day>\d{1,2})`,
	"NTH", `(?:on|by)?(?:the)?(?P<day>\d{1,2})(?:st|nd|rd|th)?`,
	// Goods and the invoice are taken to arrive on the invoice's date, as no other is known.
	"ARRIVAL", `(?:货到票到|票到|货到|到货|收货|发货|出货|交货|开票|见票|发票日?|票)后?`,
	"DISCOUNT", `(?:\d{1,2}(?:\.\d+)?(?:%/?|/)\d{1,2}(?:days)?\|?)*`,
	"AFTER", `(?:after|from)(?:the)?`,
	"EOM", `(?:eom|(?:the)?endof(?:the)?(?:current|this|invoice)?month|monthend)`,
	"FOLLOWING", `(?:the)?(?:following|next)month`,
	"NEXT", `(?:月结)?(?:次|下个?)月`,
)

// spelling is one way to write terms. The numbers that its pattern captures are added to its base terms.
type spelling struct {
	pattern *regexp.Regexp
	terms   Terms
}

func newSpelling(terms Terms, patterns ...string) spelling {
	return spelling{regexp.MustCompile("^(?:" + fragments.Replace(strings.Join(patterns, "|")) + ")$"), terms}
}

var spellings = []spelling{
	newSpelling(Terms{}, `(?:ARRIVAL)?(?:net|n/?|t\+|(?:with)?in)?SPAN(?:net)?`, `(?:net)?SPANAFTER(?:dateof)?invoice(?:date)?`, `DISCOUNT(?:net|n/?)SPAN`),
	newSpelling(Terms{}, `现结|现款(?:现货)?|现金|现付|日结|即[时期付]|立即|当[天日]结?|ARRIVAL(?:即付)?|款到(?:发货|提货)|先款后货|(?:100%|全额|全款)?预[付收]款?`,
		`cod|cia|cwo|cash(?:ondelivery|withorder)?|(?:cash|100%)?inadvance|prepaid|prepayment|immediate(?:ly|payment)?|(?:up)?onreceipt`),
	newSpelling(Terms{days: 15}, `半个?月`),
	newSpelling(Terms{months: 6}, `半年`),
	newSpelling(Terms{months: 12}, `1年|1year`),

	newSpelling(Terms{endOf: month}, `(?:ARRIVAL)?(?:[当本每]?月结算?|(?:[当本每]月?)?月[底末](?:结算?)?)(?:[后+]?SPAN)?`, `(?P<days>\d{1,3})天?月结`,
		`(?:net|n/?)?EOM(?:\+?SPAN)?`, `DISCOUNT(?:net|n/?)?SPAN(?:net)?(?:AFTER)?EOM`),
	newSpelling(Terms{endOf: month, months: 1}, `NEXT(?:结算?|月?[底末](?:结算?)?)(?:[后+]?SPAN)?`,
		`(?:SPANAFTER)?(?:endof|lastdayof)FOLLOWING`, `eonm|eofm|eo2m`),
	newSpelling(Terms{endOf: month, months: 2}, `(?:次次|下下个?)月(?:结算?|月?[底末])`),
	newSpelling(Terms{endOf: week}, `每?周结算?(?:SPAN)?`),
	newSpelling(Terms{endOf: tenDays}, `旬结算?(?:SPAN)?`),
	newSpelling(Terms{endOf: halfMonth}, `半月结算?(?:SPAN)?`),
	newSpelling(Terms{endOf: quarter}, `[当本每按]?季度?(?:结算?|[底末](?:结算?)?)(?:[后+]?SPAN)?`, `(?:SPANAFTER)?(?:eoq|endof(?:the)?quarter)`),
	newSpelling(Terms{endOf: halfYear}, `半年结算?(?:SPAN)?`),
	newSpelling(Terms{endOf: year}, `[当本每按]?年度?(?:结算?|[底末](?:结算?)?)(?:[后+]?SPAN)?`, `(?:SPANAFTER)?(?:eoy|endof(?:the)?year)`),

	newSpelling(Terms{}, `[当本每]月DAY[日号]`, `NTHof(?:the)?(?:current|this|each|every)month`),
	newSpelling(Terms{months: 1}, `(?:ARRIVAL)?NEXTDAY[日号]?`, `NTH(?:of)?(?:FOLLOWING|(?:the)?monthfollowing(?:invoice)?)`, `(?:net)?NTH(?:mfi|prox)`),
	newSpelling(Terms{months: 2}, `(?:次次|下下个?)月DAY[日号]?`),
	newSpelling(Terms{months: 1}, `(?P<lead>\d{1,3})daysonthe(?P<day>\d{1,2})(?:st|nd|rd|th)`),
}

var (
	errTerms = problem.Define(problem.Invalid, "invalid_terms",
		"%.40q is not a term of payment such as 30 days, net 30, EOM 30 or 月结30天", "%.40q 不是有效的账期（如 30天、月结30天、次月25日、现结）")
	errInstalments = problem.Define(problem.Invalid, "invalid_terms",
		"%.40q has several due dates; give each instalment with its own", "%.40q 含多个付款日期；请按期次分别填写到期日")
	errWorkingDays = problem.Define(problem.Invalid, "invalid_terms",
		"%.40q counts working days; give calendar days or a due date", "%.40q 按工作日计算；请改填自然日天数或到期日")
	errEvent = problem.Define(problem.Invalid, "invalid_terms",
		"%.40q counts from a day that is not in the books; give a due date", "%.40q 的起算日不是开票日期，无法推算；请填写到期日")
	errWhichDay = problem.Define(problem.Invalid, "invalid_terms",
		"%.40q leaves the day or the month of payment open; write it as in 25th of next month, EOM 30 or 3 months",
		"%.40q 未写明哪个月的哪一天付款；请写成“次月25日”“月结30天”或“3个月”等形式")

	// unsupportedTerms explain the refusal of real terms that give no single due date.
	unsupportedTerms = []struct {
		pattern *regexp.Regexp
		problem func(...any) *problem.Problem
	}{
		{regexp.MustCompile(`\d%|分期|尾款|余款|定金|instal|\d+[/|-]\d+[/|-]\d+`), errInstalments.New},
		{regexp.MustCompile(`工作日|(?:working|business)day`), errWorkingDays.New},
		{regexp.MustCompile(`验收|对账|提单|完工|竣工|背靠背|acceptance|b/l|sight|completion`), errEvent.New},
		{regexp.MustCompile(`\d号|\d日月结|[\d隔双]月|[次下当本每]个?月|\d(?:st|nd|rd|th)|(?:month|quarter|week)ly|(?:next|following)month`), errWhichDay.New},
	}
)

func parse(text string) (Terms, error) {
	normalized := normalize(text)
	trimmed := trimFiller(normalized)
	for _, s := range spellings {
		if terms, ok := s.read(trimmed); ok {
			return terms, nil
		}
	}
	for _, unsupported := range unsupportedTerms {
		if unsupported.pattern.MatchString(normalized) {
			return Terms{}, unsupported.problem(text)
		}
	}
	return Terms{}, errTerms.New(text)
}

func (s spelling) read(text string) (Terms, bool) {
	terms, groups := s.terms, s.pattern.FindStringSubmatch(text)
	for i, group := range groups {
		if group == "" {
			continue
		}
		number, _ := strconv.Atoi(group) // A named group is digits.
		switch s.pattern.SubexpNames()[i] {
		case "days":
			terms.days = number
		case "weeks":
			terms.days = 7 * number
		case "months":
			terms.months += number
		case "lead":
			terms.leadDays = number
		case "day":
			if number < 1 || number > lastDay {
				return Terms{}, false
			}
			terms.dayOfMonth = number
		}
	}
	return terms, groups != nil && terms.months <= maxMonths
}
