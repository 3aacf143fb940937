import { ElMessage } from 'element-plus'
import { t } from '@/i18n'
import { said, type Channel } from './channel'

/** Says that a channel which was just saved hears no replies. It stays until it is closed, since the form has gone. */
export function tellDeaf({ name, deaf }: Pick<Channel, 'name' | 'deaf'>): void {
  if (!deaf) return
  const message = t('channels.savedDeaf', { name, why: said(deaf.text) ?? '' })
  ElMessage.warning({ message, showClose: true, duration: 0 })
}
