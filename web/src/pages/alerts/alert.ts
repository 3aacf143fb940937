import { t } from '@/i18n'
import { alerts } from '@/locales/alerts'
import { can } from '@/session'

type Kind = keyof typeof alerts.alerts.kind

const onlyOperators: Kind[] = [
  'scheduler_silent',
  'logged_errors',
  'low_disk',
  'no_backup',
  'back_end_down',
  'dead_work',
  'service_missing',
  'node_silent',
  'registry_down',
  'settings_refused',
]

/** The kinds that the user may be told of. */
export function kinds(): Kind[] {
  const all = Object.keys(alerts.alerts.kind) as Kind[]
  return all.filter((kind) => can('platform:administer') || !onlyOperators.includes(kind))
}

export function kindName(kind: string): string {
  return kind in alerts.alerts.kind ? t(`alerts.kind.${kind as Kind}`) : kind
}

export function mayChange(): boolean {
  return can('platform:administer') || can('settings:write')
}
