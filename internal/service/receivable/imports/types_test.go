package imports

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// typed returns an invoice of 1,000 and another document of 400.
func typed(header, invoice, other string) string {
	return header + ",单据编号,客户名称,金额,到期日\n" + invoice + ",A,甲,1000,2024-05-01\n" + other + ",S,甲,400,2024-05-10\n"
}

func TestAReceiptIsNeverOwed(t *testing.T) {
	s := newFixture(t)
	for word := range strings.FieldsSeq("回款 回款单 销售回款 到账 销售折让 现金折扣 坏账核销 预收单") {
		s.shop = newShop()
		s.load(typed("单据类型", "应收单", word))
		require.Equal(t, "1000.00 -400.00", s.open("2024-06-01", "A", "S"), word)
	}
	for word := range strings.FieldsSeq("收据 坏账损失 核销单 银行承兑 汇兑损益 以物抵债 Zahlung") {
		s.shop = newShop()
		require.Contains(t, s.refusal("status_unclear", typed("单据类型", "应收单", word)), word)
		s.load(typed("单据类型", "应收单", word), "status=credit:"+word)
		require.Equal(t, "1000.00 -400.00", s.open("2024-06-01", "A", "S"), word)
	}
}

func TestTypesUnderAnyHeaderAreAskedAbout(t *testing.T) {
	s := newFixture(t)
	for _, words := range [][3]string{
		{"业务类型", "应收单", "收款单"},
		{"类别", "销售", "回款"},
		{"单据", "应收单", "以物抵债"},
		{"摘要", "五月货物", "收到甲公司货款"},
		{"单据名称", "应收单", "坏账核销"},
		{"Kind", "Invoice", "Payment"},
	} {
		s.shop = newShop()
		file := typed(words[0], words[1], words[2])
		require.Contains(t, s.refusal("column_unclear", file), "make it the type", words)
		if s.try(file, "map=type:"+words[0]).Failure != nil {
			s.load(file, "map=type:"+words[0], "status=credit:"+words[2])
		}
		require.Equal(t, "1000.00 -400.00", s.open("2024-06-01", "A", "S"), words)
	}
}

func TestOrdinaryTypesRaiseNoQuestion(t *testing.T) {
	s := newFixture(t)
	for _, words := range [][3]string{
		{"单据类型", "标准应收单", "其他应收单"},
		{"发票类型", "增值税专用发票", "普票"},
		{"Type", "Goods", "Services"},
		{"Type", "Invoice", "Debit Note"},
		{"业务类型", "普通销售", "分期收款"},
		{"结算方式", "电汇", "银行承兑"},
		{"摘要", "货款", "月底回款"},
		{"款项", "预付款", "尾款"},
	} {
		require.Nil(t, s.try(typed(words[0], words[1], words[2])).Failure, words)
	}
	for _, header := range []string{"单据类型", "业务类型"} {
		s.load(strings.Replace(typed(header, "应收单", "调整单"), "400", "-400", 1))
	}
}

func TestAReceiptNeedsNoAmountBesideItsPayment(t *testing.T) {
	s := newFixture(t)
	for range 2 {
		s.load("单据类型,单据编号,客户名称,应收金额,已收金额,到期日\n应收单,A,甲,1000,,2024-05-01\n收款单,S,甲,,400,\n")
		require.Equal(t, "1000.00 -400.00", s.open("2024-06-01", "A", "S"))
	}
}
