package cli

import (
	"fmt"
	"math/rand/v2"
	"time"
)

const sampleSize = 5000

var (
	sampleSurnames = []rune("王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高")
	sampleTitles   = []string{"女士", "先生"}
	sampleCities   = []string{"上海", "上海", "杭州", "北京", "深圳", "成都"}
	sampleTags     = []string{"", "", "会员", "会员;绿茶", "会员;普洱"}
)

type sampleCustomer struct {
	phone, name, city, tags string
	points                  int
	lastOrder               time.Time
}

// sampleCustomers makes up the same people on every run.
func sampleCustomers() []sampleCustomer {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // Nothing here is secret.
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	customers := make([]sampleCustomer, sampleSize)
	for i := range customers {
		customers[i] = sampleCustomer{
			phone: fmt.Sprintf("1990000%04d", i), name: string(sampleSurnames[random.IntN(len(sampleSurnames))]) + pick(sampleTitles),
			city: pick(sampleCities), tags: pick(sampleTags), points: 10 * random.IntN(300),
			lastOrder: time.Now().AddDate(0, 0, -random.IntN(365)),
		}
	}
	return customers
}

// sampleFile ends in a masked number, as real exports often hold, to show a rejected row.
func sampleFile(customers []sampleCustomer) []byte {
	file := []byte("手机号,姓名,城市,积分,最近购买,标签\n")
	for _, c := range customers {
		file = fmt.Appendf(file, "%s,%s,%s,%d,%s,%s\n", c.phone, c.name, c.city, c.points, c.lastOrder.Format(time.DateOnly), c.tags)
	}
	return append(file, "199****0000,王女士,上海,800,,\n"...)
}
