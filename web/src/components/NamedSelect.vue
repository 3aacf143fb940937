<script setup lang="ts" generic="Value extends string | string[] | undefined">
import type { Query } from '@/composables/query'
import { t } from '@/i18n'
import ComboBox from './ComboBox.vue'

defineProps<{ from: Query<{ id: string; name: string }[]> }>()
const chosen = defineModel<Value>({ required: true })
</script>

<template>
  <ComboBox
    v-model="chosen"
    :choices="from.data?.map(({ id, name }) => ({ value: id, label: name }))"
    :loading="from.loading"
    :no-data-text="from.error?.message ?? t('nothingYet')"
    clearable
  >
    <template #label="{ label, value }">{{ label === value ? (from.data ? t('deleted') : '…') : label }}</template>
  </ComboBox>
</template>
