<script setup lang="ts">
import { answerLabel, isClosed, valuesOf, type Answers, type Choices, type Meaning } from './answers'
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import { t } from '@/i18n'
import EncodingField from '@/pages/imports/EncodingField.vue'
import RejectsOfField from '@/pages/imports/RejectsOfField.vue'
import ColumnQuestions from './ColumnQuestions.vue'
import CurrencyField from './CurrencyField.vue'
import StatusMeanings from './StatusMeanings.vue'

// Why a dry run failed, with the answers if it is a question.
const props = defineProps<{ job: Schemas['Import']; error: Schemas['ProblemSummary'] }>()
const emit = defineEmits<{ answered: [] }>()
const answers = defineModel<Answers>('answers', { required: true })
const choices = defineModel<Choices>('choices', { required: true })
const statuses = defineModel<Map<string, Meaning>>('statuses', { required: true })

const options = [
  ...(Object.keys(valuesOf) as (keyof typeof valuesOf)[]),
  'status',
  'currency',
  'sheet',
  'encoding',
  'rejects_of',
] as const
const asked = computed(() => options.find((option) => option === props.error.field))
const unknown = computed(() => props.job.statuses?.filter(({ meaning }) => !meaning) ?? [])

const buttons = computed(() => {
  const option = asked.value
  if (isClosed(option)) return valuesOf[option].map((value) => ({ value, label: answerLabel(option, value) }))
  return option === 'sheet' ? sheetsIn(props.error).map((value) => ({ value, label: value })) : []
})

/** Only the message names the sheets, each in quotes. One that was not found comes first. */
function sheetsIn({ code, detail }: Schemas['ProblemSummary']): string[] {
  const names = [...detail.matchAll(/"((?:[^"\\]|\\.)+)"|“(.+?)”/g)].map(([, plain, curly]) => plain ?? curly ?? '')
  return names.slice(code === 'sheet_not_found' ? 1 : 0).map((name) => name.replaceAll('\\"', '"'))
}

function answer(value?: string): void {
  Object.assign(answers.value, { [String(asked.value)]: value })
  emit('answered')
}

function leaveOut(header: string): void {
  choices.value.set(header, '')
  emit('answered')
}
</script>

<template>
  <section v-if="error.code === 'column_unclear'" class="question stack" :aria-label="t('bookImports.question')">
    <ColumnQuestions v-model="choices" :columns="job.columns" @answered="$emit('answered')" />
    <p class="muted small">{{ t('bookImports.askedOnce') }}</p>
  </section>
  <section v-else-if="asked" class="question stack" :aria-label="t('bookImports.question')">
    <div>
      <h2>{{ t(`bookImports.ask.${asked}`) }}</h2>
      <p>{{ error.detail }}</p>
    </div>
    <template v-if="asked === 'status'">
      <StatusMeanings v-model="statuses" :statuses="unknown" @answered="$emit('answered')" />
      <div class="row">
        <el-button
          v-for="header in new Set(unknown.map(({ column }) => column))"
          :key="header"
          link
          type="primary"
          @click="leaveOut(header)"
        >
          {{ t('bookImports.leaveOut', { header }) }}
        </el-button>
      </div>
    </template>
    <EncodingField v-else-if="asked === 'encoding'" :model-value="answers.encoding" @update:model-value="answer" />
    <CurrencyField v-else-if="asked === 'currency'" :model-value="answers.currency" @update:model-value="answer" />
    <RejectsOfField
      v-else-if="asked === 'rejects_of'"
      :kind="job.kind"
      :model-value="answers.rejects_of"
      @update:model-value="answer"
    />
    <div v-else class="row">
      <el-button v-for="{ value, label } in buttons" :key="value" @click="answer(value)">{{ label }}</el-button>
    </div>
  </section>
  <el-alert v-else type="error" :title="error.detail" :closable="false" show-icon />
</template>

<style scoped>
.question {
  gap: 12px;
  padding: 16px;
  background: var(--el-color-warning-light-9);
  border-radius: 8px;
}
.el-form-item {
  max-width: 420px;
  margin-bottom: 0;
}
</style>
