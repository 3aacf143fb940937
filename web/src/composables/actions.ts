import { ElMessage, ElMessageBox } from 'element-plus'
import { h } from 'vue'
import { ApiError } from '@/api/client'
import { t } from '@/i18n'

export function notify(message: string): void {
  ElMessage.success({ message, grouping: true })
}

/** Does what a button asks for, and shows an error. */
export async function attempt(action: () => Promise<unknown>): Promise<void> {
  try {
    await action()
  } catch (error) {
    ElMessage.error({ message: ApiError.of(error).message, showClose: true, duration: 8000 })
  }
}

/** Asks before doing what cannot be undone. The verb labels the button that agrees, and warnings follow the question. */
export function agreed(question: string, verb: string, warnings: string[] = []): Promise<boolean> {
  const options = { confirmButtonText: verb, cancelButtonText: t('back'), type: 'warning', autofocus: false } as const
  const lines = [h('p', question), ...warnings.map((warning) => h('p', { class: 'bad' }, warning))]
  return ElMessageBox.confirm(warnings.length ? h('div', { class: 'stack' }, lines) : question, verb, options).then(
    () => true,
    () => false,
  )
}
