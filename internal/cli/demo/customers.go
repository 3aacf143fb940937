package demo

import (
	"fmt"
	"math/rand/v2"
	"time"
)

const sampleSize, memberCount = 5000, 2400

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

// seededRandom returns the same numbers on every run.
func seededRandom(seed uint64) *rand.Rand {
	return rand.New(rand.NewPCG(seed, 2)) //nolint:gosec // Nothing here is secret.
}

// sampleCustomers returns the customers that the tour imports.
func sampleCustomers() []sampleCustomer {
	return generateCustomers(seededRandom(1), "1990000", sampleSize, time.Now())
}

// sampleMembers returns the customers that the shop had before. A few gave no name, so a template that needs one leaves them out.
func sampleMembers(now time.Time) []sampleCustomer {
	members := generateCustomers(seededRandom(2), "1990001", memberCount, now)
	for i := 40; i < len(members); i += 80 {
		members[i].name = ""
	}
	return members
}

func generateCustomers(random *rand.Rand, prefix string, count int, now time.Time) []sampleCustomer {
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	customers := make([]sampleCustomer, count)
	for i := range customers {
		customers[i] = sampleCustomer{
			phone: fmt.Sprintf("%s%04d", prefix, i), name: string(sampleSurnames[random.IntN(len(sampleSurnames))]) + pick(sampleTitles),
			city: pick(sampleCities), tags: pick(sampleTags), points: 10 * random.IntN(300),
			lastOrder: now.AddDate(0, 0, -random.IntN(365)),
		}
	}
	return customers
}

// sampleFile returns a CSV file. Its last row has a masked number, as real exports often do, to show a rejected row.
func sampleFile(customers []sampleCustomer) []byte {
	file := []byte("手机号,姓名,城市,积分,最近购买,标签\n")
	for _, c := range customers {
		file = fmt.Appendf(file, "%s,%s,%s,%d,%s,%s\n", c.phone, c.name, c.city, c.points, c.lastOrder.Format(time.DateOnly), c.tags)
	}
	return append(file, "199****0000,王女士,上海,800,,\n"...)
}
