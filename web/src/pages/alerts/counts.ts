import { shallowRef } from 'vue'
import { api, got, type Schemas } from '@/api/client'
import { can, session } from '@/session'

/** The operator's alerts have the routes and the page of a merchant's, under /admin. */
export function alertsPath(): '/admin/alerts' | '/alerts' {
  return can('platform:administer') ? '/admin/alerts' : '/alerts'
}

export const counts = shallowRef<Schemas['AlertCounts']>()

/** If the request fails, the last counts stay. The Alerts page shows the error. */
export async function countAlerts(): Promise<void> {
  const standing = session.value?.merchant?.state
  const approved = standing === 'active' || standing === 'suspended'
  if (!can('platform:administer') && !(approved && can('campaigns:read'))) return
  counts.value = await got(api.GET(`${alertsPath()}/counts`)).catch(() => counts.value)
}
