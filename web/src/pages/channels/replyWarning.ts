import { ElMessage } from 'element-plus'
import { t } from '@/i18n'
import { inLanguage, type Channel } from './channel'

/** Warns that a channel which was just saved receives no replies. The warning stays until the user closes it. */
export function warnIfNoReplies({ name, deaf }: Pick<Channel, 'name' | 'deaf'>): void {
  if (!deaf) return
  const message = t('channels.savedWithoutReplies', { name, why: inLanguage(deaf.text) ?? '' })
  ElMessage.warning({ message, showClose: true, duration: 0 })
}
