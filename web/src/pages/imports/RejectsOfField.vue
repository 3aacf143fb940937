<script setup lang="ts">
import { api, got, type Schemas } from '@/api/client'
import FormField from '@/components/FormField.vue'
import { useQuery } from '@/composables/query'
import { time } from '@/format'
import { t } from '@/i18n'

const props = defineProps<{ kind: Schemas['Import']['kind'] }>()
const origin = defineModel<string>()

const candidates = useQuery(async () => {
  const { items } = await got(api.GET('/imports', { params: { query: { kind: props.kind, limit: 200 } } }))
  return items.filter(({ state, dry_run, rejected }) => state === 'done' && !dry_run && rejected)
})

function label({ filename, tag, book, created_at }: Schemas['Import']): string {
  return [filename || t('imports.unnamed'), tag ?? book, time(created_at)].filter(Boolean).join(' · ')
}
</script>

<template>
  <FormField name="rejects_of" :label="t('imports.rejectsOf')">
    <el-select v-model="origin" :loading="candidates.loading" clearable>
      <el-option v-for="job in candidates.data" :key="job.id" :value="job.id" :label="label(job)" />
      <el-option value="none" :label="t('imports.noOrigin')" />
    </el-select>
  </FormField>
</template>
