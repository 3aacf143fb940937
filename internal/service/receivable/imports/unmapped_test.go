package imports

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// beside returns invoices of 1,000, 500 and 800 with one more column.
func beside(header, cells string) string {
	cell := strings.Split(cells, "|")
	return fmt.Sprintf("单号,客户,应收金额,到期日,%s\nA,甲,1000,2024-05-01,%s\nB,乙,500,2024-05-01,%s\nC,丙,800,2024-05-01,%s\n", header, cell[0], cell[1], cell[2])
}

func TestAColumnThatMayChangeWhatIsOwedIsAskedAbout(t *testing.T) {
	s := newFixture(t)
	for header, cells := range map[string]string{
		"尾款": "600|0|0", "尚有欠款": "0|0|0", "Restbetrag": "600|0|800", "首付款": "100|50|80", "Deposit": "10||", "X": "0|500|0", "其他金额": "10|90|0",
		"备注": "|已付清，谢谢|加急", "Stage": "Won|Won|Lost", "是否关闭": "否|是|否", "Commission Status": "Paid|Unpaid|Unpaid", "Closed": "0|1|0", "Unit": "CNY|USD|CNY",
		"1月回款": "600||", "2026年5月已收": "1|2|3", "本期收款": "600||", "到款日": "2024-05-02||", "延期后到期日": "2024-09-01||", "冲红": "|是|", "清账": "1|0|0",
		"回款比例": "100%|0%|0%", "金额单位": "元|万元|元",
	} {
		job := s.try(beside(header, cells))
		require.NotNil(t, job.Failure, header)
		require.Equal(t, []string{"column_unclear", "map"}, []string{job.Failure.Code, job.Failure.Field}, header)
		require.Contains(t, job.Layout.Columns[4].Question.English, header)
	}
	require.Empty(t, s.stored("A"))
}

func TestAnOrdinaryColumnRaisesNoQuestion(t *testing.T) {
	s := newFixture(t)
	for header, cells := range map[string]string{
		"税额": "115|57|0", "数量": "1000|3|0", "不含税金额": "885|443|800", "VAT": "130|0|40", "Qty": "2|500|1", "单价": "500|1|800", "逾期天数": "31|31|0", "箱": "2|0|9",
		"1-30 Days": "1000|0|0", "收款账号": "622200|622201|5", "备注": "加急|等对方付款|", "发货状态": "已发货|未发货|已签收", "State": "CA|NY|TX", "Credit Limit": "500|500|500",
		"联系电话": "13800138000|13800138001|", "付款方式": "转账|现金|承兑", "Paid By": "|Ann|", "汇率": "1|1|1", "合同金额": "1000|2000|800", "PO": "7001|7002|12",
	} {
		require.Nil(t, s.try(beside(header, cells)).Failure, header)
	}
	require.Equal(t, "1000.00 500.00 800.00", s.open("2024-06-01", "A", "B", "C"))
}

func TestAnAnswerSaysHowAColumnIsRead(t *testing.T) {
	for answer, want := range map[string]string{
		"map=open_amount:尾款": "600.00 0.00 800.00", "map=paid:尾款": "400.00 500.00 0.00", "ignore=尾款": "1000.00 500.00 800.00",
	} {
		t.Run(answer, func(t *testing.T) {
			s := newFixture(t)
			s.load(beside("尾款", "600|0|800"), answer)
			require.Equal(t, want, s.open("2024-06-01", "A", "B", "C"))
		})
	}
}

func TestRemarksAsAStatus(t *testing.T) {
	s := newFixture(t)
	file := beside("备注", "作废|已付清，谢谢|加急")
	require.NotContains(t, s.refusal("status_unclear", file, "map=status:备注"), "加急")
	s.load(file, "map=status:备注", "status=paid:已付清，谢谢")
	require.Equal(t, "0.00 800.00", s.open("2024-06-01", "A", "B", "C"))
}

func TestSeveralPaymentsAndCreditsAreAddedUp(t *testing.T) {
	s := newFixture(t)
	const file = "number,customer,amount,due_date,paid,第二次回款,Credit Note,Write Off\nA,Acme,1000,2024-05-01,400,200,-100,5\n"
	require.Contains(t, s.refusal("column_unclear", file), "第二次回款")
	s.load(file, "map=paid:paid", "map=paid:第二次回款")
	require.Equal(t, "295.00", s.open("2024-06-01", "A"))
}

func TestBesideABalanceOnlyAnotherBalanceIsAmbiguous(t *testing.T) {
	s := newFixture(t)
	s.load(beside("余额,首付款,期初余额,本位币余额,欠款", "600,400,5,1,600|0,500,0,0,0|800,0,0,1,800"))
	require.Contains(t, s.refusal("column_unclear", beside("余额,尾款", "1000,600|500,0|800,800")), "尾款")
}

func TestTheMerchantsOwnCompanyIsNotTheCustomer(t *testing.T) {
	s := newFixture(t)
	require.Contains(t, s.refusal("column_unclear", "Number,Commercial Partner,Company,Due Date,Total\nA,Acme,My Shop,2024-05-01,1000\n"), "Commercial Partner")
	s.load("Number,Invoice Partner Display Name,Company,Due Date,Tax Excluded Signed,Total,Amount Due Signed\nA,Acme,My Shop,2024-05-01,900,1000,600\n" +
		"R,Acme,My Shop,2024-05-01,-90,100,-100\n")
	require.Equal(t, []string{"A Acme CNY 600.00 2024-05-01", "R Acme CNY -100.00 2024-05-01"}, s.lines("A", "R"))
}
