<script setup lang="ts">
import { computed } from 'vue'
import FormField from '@/components/FormField.vue'
import { t } from '@/i18n'
import { inLanguage } from './channel'
import { isSecret, type Entry, type Field } from './config'

const props = defineProps<{ field: Field; stored: boolean }>()
const entry = defineModel<Entry>()

const kept = computed(() => props.stored && isSecret(props.field))
const placeholder = computed(() => {
  const usual = (props.field.default as Entry)?.toString()
  if (kept.value) return entry.value === null ? '' : t('channels.kept')
  return usual || (props.field.required ? '' : t('optional'))
})
const hint = computed(
  () => inLanguage(props.field.hint) ?? (props.field.type === 'headers' ? t('channels.headersHint') : undefined),
)
</script>

<template>
  <FormField
    :name="`config.${field.name}`"
    :label="field.type === 'switch' ? '' : inLanguage(field.label)"
    :hint="hint"
  >
    <el-checkbox v-if="field.type === 'switch'" :model-value="entry === true" @change="entry = $event">
      {{ inLanguage(field.label) }}
    </el-checkbox>
    <el-select v-else-if="field.choices" v-model="entry">
      <el-option v-for="choice in field.choices" :key="choice" :value="choice" :label="choice" />
    </el-select>
    <el-input-number
      v-else-if="field.type === 'integer'"
      :model-value="typeof entry === 'number' ? entry : undefined"
      :placeholder="placeholder"
      controls-position="right"
      align="left"
      class="fill"
      @update:model-value="entry = $event ?? undefined"
    />
    <el-input
      v-else
      :model-value="entry?.toString()"
      :type="field.type === 'headers' ? 'textarea' : 'text'"
      :placeholder="placeholder"
      :disabled="entry === null"
      spellcheck="false"
      @update:model-value="entry = $event"
    />
    <!-- A second control of the library's would take the field's label away from the box. -->
    <label v-if="kept && !field.required" class="forget muted small">
      <input type="checkbox" :checked="entry === null" @change="entry = entry === null ? undefined : null" />
      {{ t('channels.forget') }}
    </label>
  </FormField>
</template>

<style scoped>
.forget {
  display: flex;
  order: 1;
  gap: 6px;
  align-items: center;
  margin-top: 4px;
  line-height: 1.5;
}
.forget input {
  margin: 0;
  accent-color: var(--el-color-primary);
}
</style>
