import { ApiError, type Schemas } from '@/api/client'
import { t } from '@/i18n'
import type { Channel } from './channel'

/** How a channel is used, as its form holds it. */
export interface Limits {
  priority: number
  weight: number
  countries: string
  percent: number
  allow: string
  rate_per_second: number
  max_in_flight: number
  timeout_ms: number
  slow_call_ms: number
  delays: string
  neverRetries: boolean
}

export function limitsOf(channel?: Channel): Limits {
  return {
    priority: channel?.priority ?? 0,
    weight: channel?.weight ?? 0,
    countries: channel?.countries.join(', ') ?? '',
    percent: channel?.rollout ? (channel.rollout.percent ?? 0) : 100,
    allow: channel?.rollout?.allow?.join('\n') ?? '',
    rate_per_second: channel?.rate_per_second ?? 0,
    max_in_flight: channel?.max_in_flight ?? 16,
    timeout_ms: channel?.timeout_ms ?? 10_000,
    slow_call_ms: channel?.slow_call_ms ?? 0,
    delays: channel?.retry_delays_ms?.join(', ') ?? '',
    neverRetries: channel?.retry_delays_ms?.length === 0,
  }
}

function wordsIn(text: string): string[] {
  return text.split(/[\s,;，；、]+/).filter(Boolean)
}

export function bodyOf(limits: Limits): Schemas['ChannelChange'] {
  const { countries, percent, allow, delays, neverRetries, ...numbers } = limits
  const waits = neverRetries ? [] : wordsIn(delays).map(Number)
  if (!waits.every(Number.isSafeInteger))
    throw new ApiError({ code: 'invalid_field', field: 'retry_delays_ms', detail: t('channels.delaysHint') })
  const default_retries = !neverRetries && !waits.length
  return {
    ...numbers,
    countries: wordsIn(countries),
    // A phone number may have spaces in it.
    rollout: { percent, allow: allow.split(/[\n,;，；、]/).filter((one) => one.trim()) },
    retry_delays_ms: default_retries ? undefined : waits,
    default_retries,
  }
}
