<script setup lang="ts">
import type { Schemas } from '@/api/client'
import { joined } from '@/format'
import { t } from '@/i18n'

defineProps<{ warnings: Schemas['WordingWarning'][] }>()

function found({ words, suggestions }: Schemas['WordingWarning']): string {
  return joined(
    words.map((word) => (suggestions?.[word] ? t('warnings.meant', { word, meant: suggestions[word] }) : word)),
  )
}
</script>

<template>
  <p v-for="warning in warnings" :key="warning.code" class="small warning">
    {{ t('warnings.found', { subject: t(`warnings.${warning.code}`), words: found(warning) }) }}
  </p>
</template>

<style scoped>
.warning {
  font-weight: 400;
  color: #8a5a12;
}
</style>
