<script setup lang="ts">
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import { joined, time } from '@/format'
import { t } from '@/i18n'

// A page of another kind of import gives its own address, and the words for its own options.
const props = defineProps<{
  remembered: Schemas['Remembered']
  forgettable?: boolean
  link?: string
  describe?: (option: string, value: string) => string | undefined
}>()
defineEmits<{ forget: [] }>()

function wordsFor(option: string, value: string): string {
  const order = (['ymd', 'dmy', 'mdy'] as const).find((known) => known === value)
  if (option === 'date_order' && order) return `${t('imports.dateOrder')}: ${t(`imports.${order}`)}`
  if (option === 'decimal_mark') return `${t('imports.decimalMark')}: ${value === 'comma' ? '1.234,5' : '1,234.5'}`
  if (option === 'tag') return `${t('field.tags')}: ${value}`
  if (option === 'consent_source') return `${t('field.consent_source')}: ${value}`
  if (option === 'consent_at') return `${t('field.consent_at')}: ${time(value)}`
  if (option === 'fill_blanks') return t('imports.fillBlanks')
  return props.describe?.(option, value) ?? value
}

const lines = computed(() => {
  const { columns = [], options = {} } = props.remembered
  const taken = Object.entries(options).map(([option, value]) => wordsFor(option, value))
  return columns.length ? [t('imports.rememberedColumns', { columns: joined(columns) }), ...taken] : taken
})
</script>

<template>
  <el-alert
    :title="t(remembered.mended_rejects ? 'imports.mendedFrom' : 'imports.rememberedFrom')"
    :closable="false"
    show-icon
  >
    <p v-for="line in lines" :key="line">{{ line }}</p>
    <div class="row">
      <router-link :to="link ?? `/imports/${remembered.import_id}`">{{ t('imports.earlierImport') }}</router-link>
      <el-button v-if="forgettable" link type="primary" @click="$emit('forget')">{{ t('imports.forget') }}</el-button>
    </div>
  </el-alert>
</template>
