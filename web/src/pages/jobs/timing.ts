import type { Schemas } from '@/api/client'
import { joined, zone } from '@/format'
import { language, t } from '@/i18n'

export type Timing = Schemas['JobTiming']

export const presets = ['daily', 'weekly', 'monthly', 'interval', 'once', 'cron'] as const

/** A timing as the form holds it. Only its preset's fields count, so trying another preset loses nothing. */
export interface TimingForm {
  preset: (typeof presets)[number]
  time: string
  weekdays: number[]
  day: string
  minutes: number
  at?: string
  cron: string
  timezone: string
  working_days: boolean
  misfire: 'run_once' | 'skip'
}

export function timeIn(at: string, timeZone: string | undefined, timeStyle: 'short' | 'medium' = 'short'): string {
  return new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle }).format(new Date(at))
}

/** A time of a job, in the zone of its schedule, which is named unless it is the reader's. */
export function jobTime(at: string | undefined, timing?: Timing, timeStyle?: 'medium'): string {
  const timezone = timing?.timezone ?? zone.value
  if (!at) return '—'
  return timeIn(at, timezone, timeStyle) + (timezone === zone.value ? '' : ` · ${timezone}`)
}

/** Sunday is 0, as in cron. */
export function weekdayName(weekday: number): string {
  const aSunday = 4
  return new Date(2026, 0, aSunday + weekday).toLocaleDateString(language.value, { weekday: 'short' })
}

const presetLine = /^(\d\d?) (\d\d?) (?:\* \* \*|(\d\d?|L) \* \*|\* \* ([0-6](?:,[0-6])*))$/

export function formOf(timing: Timing = {}): TimingForm {
  const form: TimingForm = {
    preset: timing.cron ? 'cron' : 'daily',
    time: '10:00',
    weekdays: [1],
    day: '1',
    minutes: 60,
    cron: timing.cron ?? '0 10 * * *',
    timezone: timing.timezone ?? zone.value,
    working_days: timing.working_days ?? false,
    misfire: timing.misfire ?? 'run_once',
  }
  if (timing.at) return { ...form, preset: 'once', at: timeIn(timing.at, form.timezone) }
  if (timing.every_seconds) return { ...form, preset: 'interval', minutes: timing.every_seconds / 60 }
  const [, minute, hour, day, weekdays] = presetLine.exec(timing.cron ?? '') ?? []
  if (!minute || !hour) return form
  form.time = `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}`
  if (day) return { ...form, preset: 'monthly', day }
  if (weekdays) return { ...form, preset: 'weekly', weekdays: weekdays.split(',').map(Number) }
  return { ...form, preset: 'daily' }
}

export function timingOf(form: TimingForm): Timing {
  const { preset, timezone, misfire, working_days } = form
  if (preset === 'once') return { timezone, misfire, at: form.at }
  if (preset === 'interval') return { timezone, misfire, working_days, every_seconds: Math.round(form.minutes * 60) }
  const clock = form.time.split(':').map(Number).reverse().join(' ')
  const lines = {
    daily: `${clock} * * *`,
    weekly: `${clock} * * ${[...form.weekdays].sort().join()}`,
    monthly: `${clock} ${form.day} * *`,
    cron: form.cron,
  }
  return { timezone, misfire, working_days, cron: lines[preset] }
}

function span(seconds: number): string {
  const units = Object.entries({ day: 86_400, hour: 3600, minute: 60 })
  const [unit, length] = units.find(([, length]) => seconds % length === 0) ?? ['second', 1]
  return (seconds / length).toLocaleString(language.value, { style: 'unit', unit, unitDisplay: 'long' })
}

export function inWords(timing: Timing): string {
  const { preset, time, weekdays, day, at = '', cron, timezone } = formOf(timing)
  const said = {
    daily: t('jobs.said.daily', { time }),
    weekly: t('jobs.said.weekly', { time, days: joined(weekdays.map(weekdayName)) }),
    monthly: t(day === 'L' ? 'jobs.said.monthEnd' : 'jobs.said.monthly', { time, day }),
    interval: t('jobs.said.interval', { span: span(timing.every_seconds ?? 0) }),
    once: t('jobs.said.once', { time: at }),
    cron,
  }[preset]
  const remarks = [timing.working_days && t('jobs.said.workingDays'), timezone !== zone.value && timezone]
  return [said, ...remarks].filter(Boolean).join(' · ')
}
