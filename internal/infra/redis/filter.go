package redis

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

// A filter is one string, so no eviction or failover can separate its bits from its version. It begins with two 64-bit
// numbers: that version, and how many more members it has room for. When full, its false positive rate is 1 in 1,700.
const (
	headerBytes   = 16
	bitsPerMember = 16
	bitsSet       = 8
	minRoom       = 1000
)

// The scripts find a hash's bits from its two halves, as FillFilter does.
var filterPreamble = fmt.Sprintf(`
	local filter, header, bitsSet = KEYS[1], %d, %d
	local size = redis.call('STRLEN', filter) * 8 - header
	local version, room = unpack(redis.call('BITFIELD', filter, 'GET', 'i64', 0, 'GET', 'i64', 64))
	local function place(argument, n) return header + (ARGV[argument] + n * ARGV[argument + 1]) %% size end
`, headerBytes*8, bitsSet)

var probeFilter = goredis.NewScript(filterPreamble + `
	if size <= 0 then return {-1, 1} end
	for n = 1, bitsSet do
		if redis.call('GETBIT', filter, place(1, n)) == 0 then return {version, 0} end
	end
	return {version, 1}`)

var extendFilter = goredis.NewScript(filterPreamble + `
	if size <= 0 or version < tonumber(ARGV[1]) or room < #ARGV / 2 then return {0} end
	if version >= tonumber(ARGV[2]) then return {1} end
	for argument = 3, #ARGV, 2 do
		local known = 1
		for n = 1, bitsSet do known = known * redis.call('SETBIT', filter, place(argument, n), 1) end
		room = room - 1 + known
	end
	redis.call('BITFIELD', filter, 'SET', 'i64', 0, ARGV[2], 'SET', 'i64', 64, room)
	return {1}`)

func halves(hash uint64) (first, step uint64) { return hash >> 32, hash & math.MaxUint32 }

// FillFilter implements cache.Shared.
func (c *Client) FillFilter(ctx context.Context, key, claim string, version int64, hashes []uint64, ttl time.Duration) error {
	room := len(hashes)/4 + minRoom
	filter := make([]byte, headerBytes+(len(hashes)+room)*bitsPerMember/8)
	binary.BigEndian.PutUint64(filter, uint64(version)) //nolint:gosec // A counter is never negative.
	binary.BigEndian.PutUint64(filter[8:], uint64(room))
	bits := filter[headerBytes:]
	for _, hash := range hashes {
		first, step := halves(hash)
		for n := range uint64(bitsSet) {
			place := (first + (n+1)*step) % (uint64(len(bits)) * 8)
			bits[place/8] |= 0x80 >> (place % 8)
		}
	}
	return c.Fill(ctx, key, claim, filter, ttl)
}

// ExtendFilter implements cache.Shared.
func (c *Client) ExtendFilter(ctx context.Context, key string, from, to int64, hashes []uint64) (bool, error) {
	args := []any{from, to}
	for _, hash := range hashes {
		first, step := halves(hash)
		args = append(args, first, step)
	}
	answer, err := c.run(ctx, c.timeout, extendFilter, []string{c.prefix + key}, args...)
	return err == nil && answer[0] == 1, err
}

// Probe implements cache.Shared.
func (c *Client) Probe(ctx context.Context, key string, hash uint64) (version int64, maybe bool, err error) {
	first, step := halves(hash)
	answer, err := c.run(ctx, c.timeout, probeFilter, []string{c.prefix + key}, first, step)
	if err != nil {
		return -1, true, err
	}
	return answer[0], answer[1] == 1, nil
}
