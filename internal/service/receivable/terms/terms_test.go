package terms_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/terms"
)

func TestTermsGiveTheDueDate(t *testing.T) {
	for _, c := range []struct {
		invoiced, due string
		spellings     []string
	}{
		{"2024-01-15", "2024-02-14", []string{"30", "30 days", "Net 30", "n/30", "30天", "３０天", "票到30天", "账期30日"}},
		{"2024-01-15", "2024-03-01", []string{"月结30天", "月结 30 天", "30天月结", "EOM 30", "EOM+30", "net 30 EOM"}},
		{"2024-02-01", "2024-02-29", []string{"月结", "EOM"}},
		{"2024-01-31", "2024-03-01", []string{"月结30天"}},
		{"2023-12-31", "2024-02-29", []string{"月结60天"}},
		{"2024-01-15", "2024-01-15", []string{"现结", "货到付款", "COD", "Due on receipt", "0"}},
		{"2024-01-15", "2024-01-15", []string{"款到发货", "先款后货", "预付", "100%预付", "立即付款", "Immediate Payment", "Cash in advance", "见票即付"}},
		{"2024-01-15", "2024-02-14", []string{
			"30天后收款", "30天内付款", "货到30天", "货到票到30天", "开票后30天内付清", "三十天", "賬期：三十天", "T+30", "N30", "OA 30 days", "30 Net Days",
			"2/10 net 30", "2/10, n/30", "2% 10 Net 30", "2/10, 1/20, n/30", "2/7 Net 30", "Due in 30 days", "30 Day(s) after invoice date",
			"Default Payment Term - N30", "30\u00a0days",
		}},
		{"2024-01-15", "2024-03-01", []string{"月結三十天", "月结30日", "月底后30天", "2/10 net 30 EOM", "30 Day(s) after the end of the invoice month"}},
		{"2024-01-15", "2024-01-29", []string{"两周", "十四天", "2 weeks"}},
		{"2024-01-15", "2024-01-30", []string{"半个月", "十五天"}},
		{"2024-01-15", "2024-05-14", []string{"一百二十天"}},
		{"2024-01-15", "2024-03-15", []string{"2个月", "两个月内", "2 Months"}},
		{"2024-01-31", "2024-02-29", []string{"1个月", "次月30日", "次月31号"}},
		{"2024-02-29", "2024-03-29", []string{"1个月"}},
		{"2024-02-29", "2025-02-28", []string{"一年"}},
		{"2024-01-15", "2024-02-25", []string{"次月25日", "次月25号前付款", "下个月二十五日", "月结次月25日", "25th of following month", "25 MFI", "Net 25 prox"}},
		{"2023-12-31", "2024-01-15", []string{"15th of the following month", "due on the 15th of next month"}},
		{"2024-01-15", "2024-03-10", []string{"次次月10日", "10 Days after End of Next Month", "下月底后10天", "次月结10天"}},
		{"2024-01-25", "2024-01-25", []string{"当月25号", "每月25日", "25th of the current month"}},
		{"2024-01-26", "2024-02-25", []string{"当月25号"}},
		{"2024-01-15", "2024-01-31", []string{"当月结", "月底", "当月月底付款", "End of Month", "n/EOM"}},
		{"2024-02-10", "2024-03-31", []string{
			"次月底", "次月结", "下月末", "月结1个月", "End of Following Month", "1 Month(s) after the end of the invoice month", "Default Payment Term - EO2M",
		}},
		{"2026-09-17", "2027-01-10", []string{"90 days, on the 10th"}},
		{"2024-01-15", "2024-01-21", []string{"周结"}},
		{"2024-01-21", "2024-01-21", []string{"周结"}},
		{"2024-01-15", "2024-01-20", []string{"旬结"}},
		{"2024-01-15", "2024-01-15", []string{"半月结"}},
		{"2024-02-16", "2024-02-29", []string{"半月结"}},
		{"2024-01-15", "2024-03-31", []string{"季结", "季度结算", "季末", "End of quarter"}},
		{"2024-03-31", "2024-04-30", []string{"季结30天"}},
		{"2024-04-01", "2024-06-30", []string{"季结", "半年结"}},
		{"2024-01-15", "2024-12-31", []string{"年结", "年底结清"}},
	} {
		invoiced, err := date.Parse(c.invoiced)
		require.NoError(t, err)
		for _, spelling := range c.spellings {
			read, err := terms.Parse(spelling)
			if assert.NoError(t, err) {
				assert.Equal(t, c.due, read.Due(invoiced).String(), spelling)
			}
		}
	}
}

func TestWhatSettlesNoDateIsRefusedWithItsCause(t *testing.T) {
	for cause, spellings := range map[string][]string{
		"is not a term of payment": {
			"", "days", "net", "soon", "付款", "账期", "-30", "1000", "3 30", "1,5", "1.5", "2/10", "30-60天", "一百二天", "3十天", "99个月", "月结30天月结",
			"月结30天+6个月承兑",
		},
		"several due dates":     {"30% Now, Balance 60 Days", "预付30%，余款月结", "30/60/90", "分期付款"},
		"counts working days":   {"10个工作日", "5 business days"},
		"not in the books":      {"验收后30天", "对账后15天", "30 days after B/L"},
		"month of payment open": {"25号", "月结25号", "25日月结", "次月", "次月初", "次月32日", "次月0日", "隔月结", "双月结", "3月", "Net 10th", "Monthly"},
	} {
		for _, spelling := range spellings {
			_, err := terms.Parse(spelling)
			assert.ErrorContains(t, err, cause, spelling)
		}
	}
}
