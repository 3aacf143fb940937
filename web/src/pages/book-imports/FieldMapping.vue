<script setup lang="ts">
import { assign, type Choices } from './answers'
import { fieldsOf, repeatable, type Kind } from './kinds'
import type { Schemas } from '@/api/client'
import FormField from '@/components/FormField.vue'
import { t } from '@/i18n'

const props = defineProps<{ kind: Kind; columns: Schemas['ImportColumn'][] }>()
const choices = defineModel<Choices>({ required: true })

function fieldOf({ header, field = '', question }: Schemas['ImportColumn']): string | undefined {
  const taken = !repeatable.includes(field) && [...choices.value.values()].includes(field)
  return choices.value.get(header) ?? (question ? undefined : taken ? '' : field)
}

/** The server adds columns for what titles and headings say, and they cannot be mapped. */
function isAdded(column: Schemas['ImportColumn']): boolean {
  return (
    props.columns.slice(-3).includes(column) &&
    /^(customer|currency|status)(_\d+)?$/.test(column.header) &&
    Boolean(column.note)
  )
}
</script>

<template>
  <div class="columns">
    <FormField
      v-for="column in columns"
      :key="column.header"
      :name="`column:${column.header}`"
      :label="column.header"
      :hint="column.question && !choices.has(column.header) ? t('bookImports.needsAnswer') : column.note"
    >
      <el-select
        :model-value="fieldOf(column)"
        :empty-values="[undefined]"
        :placeholder="t('bookImports.chooseOne')"
        :disabled="isAdded(column)"
        @change="assign(choices, columns, column.header, $event)"
      >
        <el-option
          v-for="field in fieldsOf[kind]"
          :key="field"
          :value="field"
          :label="t(`bookImports.field.${field}`)"
        />
        <el-option value="" :label="t('imports.leaveOut')" />
      </el-select>
    </FormField>
  </div>
</template>

<style scoped>
.columns {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(150px, 1fr));
  column-gap: 12px;
}
</style>
