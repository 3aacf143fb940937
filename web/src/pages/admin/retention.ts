import { t } from '@/i18n'

const kept = ['retention_days', 'archive_after_days', 'backups_kept'] as const

/** What would be lost by a change of a setting that says how much is kept, where 0 keeps everything. */
export function lossBy(name: string, from: string, to: string): string | undefined {
  const [setting, before, after] = [kept.find((one) => one === name), Number(from), Number(to)]
  return setting && after > 0 && (before === 0 || after < before) ? t(`live.loss.${setting}`, { n: after }) : undefined
}
