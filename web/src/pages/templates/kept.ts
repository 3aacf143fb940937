import { ElMessage } from 'element-plus'
import type { Schemas } from '@/api/client'
import { joined } from '@/format'
import { t } from '@/i18n'

/** Says which scheduled campaigns an edit did not reach. It stays until it is closed, since the form has gone by then. */
export function tellKept(
  what: 'templates' | 'segments' | 'channels',
  { kept_by }: Pick<Schemas['ChangedTemplate'], 'kept_by'>,
): void {
  if (!kept_by.length) return
  const names = joined(kept_by.map(({ name }) => `“${name}”`))
  ElMessage.warning({ message: t(`${what}.keptBy`, { names }), showClose: true, duration: 0 })
}
