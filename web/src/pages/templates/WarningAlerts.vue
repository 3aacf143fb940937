<script setup lang="ts">
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import { t } from '@/i18n'
import WarningNotes from './WarningNotes.vue'

const props = defineProps<{ warnings: Schemas['WordingWarning'][] }>()

const isMistake = ({ code }: Schemas['WordingWarning']): boolean =>
  code === 'unknown_field' || code === 'not_a_variable'
const groups = computed(() =>
  [
    { title: t('warnings.mistakes'), found: props.warnings.filter(isMistake) },
    { title: t('warnings.title'), found: props.warnings.filter((one) => !isMistake(one)) },
  ].filter(({ found }) => found.length),
)
</script>

<template>
  <el-alert
    v-for="{ title, found } in groups"
    :key="title"
    type="warning"
    :title="title"
    :closable="false"
    class="warnings"
  >
    <WarningNotes :warnings="found" />
  </el-alert>
</template>

<style scoped>
.warnings {
  margin-top: 12px;
}
</style>
