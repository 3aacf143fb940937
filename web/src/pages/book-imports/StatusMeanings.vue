<script setup lang="ts">
import { meanings, type Meaning } from './answers'
import type { Schemas } from '@/api/client'
import { t } from '@/i18n'

const props = defineProps<{ statuses: Schemas['ImportStatus'][] }>()
const emit = defineEmits<{ answered: [] }>()
/** For a status, the meaning that a person has chosen. */
const chosen = defineModel<Map<string, Meaning>>({ required: true })

function meaningOf({ value, meaning }: Schemas['ImportStatus']): Meaning | undefined {
  return chosen.value.get(value) ?? meaning
}

function choose(word: string, meaning: unknown): void {
  chosen.value.set(word, meaning as Meaning)
  if (props.statuses.every(meaningOf)) emit('answered')
}
</script>

<template>
  <ul>
    <li v-for="status in statuses" :key="`${status.column}:${status.value}`" class="row">
      <span class="word">
        <strong>{{ status.value }}</strong>
        <span class="muted small">· {{ status.column }} · {{ t('bookImports.rows', { n: status.rows }) }}</span>
      </span>
      <el-radio-group
        :model-value="meaningOf(status)"
        :aria-label="status.value"
        @change="choose(status.value, $event)"
      >
        <el-radio-button v-for="meaning in meanings" :key="meaning" :value="meaning">
          {{ t(`bookImports.meaning.${meaning}`) }}
        </el-radio-button>
      </el-radio-group>
    </li>
  </ul>
</template>

<style scoped>
ul {
  display: grid;
  gap: 8px;
  list-style: none;
}
.word {
  flex: 0 1 260px;
}
strong {
  margin-right: 4px;
}
</style>
