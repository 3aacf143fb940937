package redis

import (
	"context"
	"fmt"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/hongyan-sms/hongyan/internal/infra/limit"
)

// A window is a packed list that says for each slot, oldest first, when it leaves and how many takes it has. The
// arguments are the time and the number of slots, then each window's span, limit and whether it is a marker. Times are in
// microseconds. The answer is the wait, the index of the full window, and whether the event was counted.
var take = goredis.NewScript(`
	local now, slotsPerSpan = tonumber(ARGV[1]), tonumber(ARGV[2])
	local windows, longest, full = {}, 0, 0
	for w, key in ipairs(KEYS) do
		local packed = redis.call('GET', key)
		local stored, slots, left = packed and cmsgpack.unpack(packed) or {}, {}, 0
		for i = 1, #stored, 2 do
			if stored[i] > now then
				slots[#slots + 1] = stored[i]
				slots[#slots + 1] = stored[i + 1]
				left = left + stored[i + 1]
			end
		end
		local limit = tonumber(ARGV[3 * w + 1])
		if left >= limit and ARGV[3 * w + 2] == '1' then return {0, 0, 0} end
		for i = 1, #slots, 2 do
			if left < limit then break end
			if slots[i] - now > longest then longest, full = slots[i] - now, w - 1 end
			left = left - slots[i + 1]
		end
		windows[w] = slots
	end
	if longest > 0 then return {longest, full, 0} end
	for w, slots in ipairs(windows) do
		local span, last = tonumber(ARGV[3 * w]), #slots
		local leaves, width = now + span, span / slotsPerSpan
		if last == 0 or math.floor(slots[last - 1] / width) < math.floor(leaves / width) then
			slots[last + 1], slots[last + 2] = leaves, 1
		else
			slots[last - 1], slots[last] = math.max(slots[last - 1], leaves), slots[last] + 1
		end
		redis.call('SET', KEYS[w], cmsgpack.pack(slots), 'PX', math.ceil((span + width) / 1000))
	end
	return {0, 0, 1}`)

// undo has the keys and the arguments of the take that it takes back.
var undo = goredis.NewScript(`
	local taken, slotsPerSpan = tonumber(ARGV[1]), tonumber(ARGV[2])
	for w, key in ipairs(KEYS) do
		local packed, span = redis.call('GET', key), tonumber(ARGV[3 * w])
		local slots, leaves, width = packed and cmsgpack.unpack(packed) or {}, taken + span, span / slotsPerSpan
		for i = 1, #slots, 2 do
			if slots[i] >= leaves and math.floor(slots[i] / width) == math.floor(leaves / width) and slots[i + 1] > 0 then
				slots[i + 1] = slots[i + 1] - 1
				redis.call('SET', key, cmsgpack.pack(slots), 'PX', math.ceil((span + width) / 1000))
				break
			end
		end
	end
	return {0}`)

type limiter struct {
	client *Client
	clock  func() time.Time
}

// Limiter returns windows that all nodes share, whose clocks must agree.
func (c *Client) Limiter(clock func() time.Time) limit.Limiter { return limiter{c, clock} }

func (l limiter) keys(windows []limit.Window) []string {
	keys := make([]string, len(windows))
	for i, w := range windows {
		keys[i] = fmt.Sprintf("%slimit:%s:%s", l.client.prefix, w.Span, w.Key)
	}
	return keys
}

func (l limiter) Take(ctx context.Context, windows ...limit.Window) (limit.Verdict, error) {
	args := []any{l.clock().UnixMicro(), limit.Slots}
	for _, w := range windows {
		args = append(args, w.Span.Microseconds(), w.Limit, w.Marker)
	}
	keys := l.keys(windows)
	answer, err := l.client.run(ctx, l.client.timeout, take, keys, args...)
	if err != nil {
		return limit.Verdict{}, err
	}
	if answer[2] == 0 {
		return limit.Verdict{Wait: time.Duration(answer[0]) * time.Microsecond, Full: int(answer[1])}, nil
	}
	return limit.Verdict{Undo: func(ctx context.Context) error {
		_, err := l.client.run(ctx, l.client.timeout, undo, keys, args...)
		return err
	}}, nil
}

func (l limiter) Forget(ctx context.Context, windows ...limit.Window) error {
	return l.client.delete(ctx, l.keys(windows))
}
