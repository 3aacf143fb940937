<script setup lang="ts">
import type { Mode, Target } from './answers'
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import ComboBox from '@/components/ComboBox.vue'
import FormField from '@/components/FormField.vue'
import { t } from '@/i18n'
import { bookName } from '@/pages/receivables/books'
import DayPicker from '@/pages/receivables/DayPicker.vue'

const props = defineProps<{ books?: string[]; usual?: Mode; mended: boolean; tried?: Schemas['Import'] }>()
const target = defineModel<Target>({ required: true })

const taken = computed(() => props.tried?.remembered?.options)
const mode = computed(() => (props.mended ? 'upsert' : (target.value.mode ?? props.usual ?? 'upsert')))
const modeHint = computed(() => {
  if (props.mended) return t('bookImports.mendedHint')
  return mode.value === 'snapshot' && !target.value.mode
    ? t('bookImports.usualSnapshotHint')
    : t(`bookImports.${mode.value}Hint`)
})
</script>

<template>
  <div class="options">
    <FormField name="book" :label="t('bookImports.book')">
      <ComboBox
        v-model="target.book"
        :choices="books?.map((name) => ({ value: name, label: bookName(name) }))"
        :placeholder="bookName(taken?.book ?? 'default')"
        create
        clearable
      />
    </FormField>
    <FormField name="mode" :label="t('bookImports.mode')" :hint="modeHint">
      <el-select :model-value="mode" :disabled="mended" @change="target.mode = $event">
        <el-option value="upsert" :label="t('bookImports.upsert')" />
        <el-option value="snapshot" :label="t('bookImports.snapshot')" />
      </el-select>
    </FormField>
    <FormField name="as_of" :label="t('bookImports.asOf')" :hint="t('bookImports.asOfHint')">
      <DayPicker v-model="target.as_of" :placeholder="taken?.as_of ?? t('optional')" />
    </FormField>
  </div>
</template>

<style scoped>
.options {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(220px, 1fr));
  column-gap: 12px;
}
</style>
