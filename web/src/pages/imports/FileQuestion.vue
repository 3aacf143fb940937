<script setup lang="ts">
import type { Choice } from './mapping'
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import { t } from '@/i18n'

const props = defineProps<{
  error: NonNullable<Schemas['ImportPreview']['error']>
  columns: Schemas['ImportPreviewColumn'][]
}>()
const choices = defineModel<Map<string, Choice>>({ required: true })

/** A question about one column comes with its answers. The form's fields answer any other. */
const answers = computed(() => {
  const header = props.columns.find(({ doubted }) => doubted)?.header
  if (header === undefined) return []
  const meanings =
    props.error.code === 'country_column_ambiguous'
      ? [{ header, field: 'country_code', label: t('imports.isCountry') }]
      : [
          { header, field: 'opt_out', label: t('imports.isOptOut') },
          { header, field: 'agrees', label: t('imports.isAgrees') },
        ]
  return [...meanings, { header, field: header, label: t('imports.isOrdinary') }]
})
</script>

<template>
  <el-alert
    type="warning"
    :title="error.code.startsWith('phone_column') ? t('imports.whichPhone') : error.detail"
    :closable="false"
    show-icon
  >
    <div v-if="answers.length" class="row">
      <el-button v-for="{ header, field, label } in answers" :key="label" @click="choices.set(header, { field })">
        {{ label }}
      </el-button>
    </div>
  </el-alert>
</template>
