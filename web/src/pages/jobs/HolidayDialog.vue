<script setup lang="ts">
import { reactive } from 'vue'
import { api, got, ApiError, type Schemas } from '@/api/client'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import { useEdits } from '@/composables/edits'
import { t } from '@/i18n'

const props = defineProps<{ holiday?: Schemas['Holiday'] }>()
const form = reactive({ date: '', until: '', name: '', working: false, ...props.holiday })

const edits = useEdits(() => ({ name: form.name, working: form.working }))

/** A day is stored whole, so what was not changed here is taken from the day as it is now. */
async function unchanged(): Promise<Partial<Schemas['Holiday']>> {
  if (!props.holiday) return {}
  const { items } = await got(api.GET('/admin/holidays', { params: { query: { year: Number.parseInt(form.date) } } }))
  return items.find(({ date }) => date === form.date) ?? {}
}

const longest = 31
const dayLength = 86_400_000

async function save(): Promise<void> {
  const first = Date.parse(form.date)
  const days = (Date.parse(form.until || form.date) - first) / dayLength + 1
  if (!(days >= 1 && days <= longest)) {
    const field = form.date ? 'until' : 'date'
    throw new ApiError({ code: 'invalid_date', field, detail: t('holidays.badRange', { n: longest }) })
  }
  const { name, working } = { ...form, ...(await unchanged()), ...edits.changes }
  for (let day = 0; day < days; day++) {
    const date = new Date(first + day * dayLength).toISOString().slice(0, '2026-01-31'.length)
    await api.PUT('/admin/holidays/{date}', { params: { path: { date } }, body: { name, working } })
  }
}
</script>

<template>
  <FormDialog :title="t(holiday ? 'holidays.amend' : 'holidays.add')" :submit="save">
    <FormField name="date" :label="t('holidays.date')">
      <el-input v-model="form.date" type="date" :disabled="Boolean(holiday)" />
    </FormField>
    <FormField v-if="!holiday" name="until" :label="t('holidays.until')" :hint="t('holidays.untilHint')">
      <el-input v-model="form.until" type="date" />
    </FormField>
    <FormField name="name" :label="t('name')"><el-input v-model="form.name" /></FormField>
    <FormField name="working" :label="t('kind')">
      <el-radio-group v-model="form.working">
        <el-radio :value="false">{{ t('holidays.off') }}</el-radio>
        <el-radio :value="true">{{ t('holidays.working') }}</el-radio>
      </el-radio-group>
    </FormField>
  </FormDialog>
</template>
