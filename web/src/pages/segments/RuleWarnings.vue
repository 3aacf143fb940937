<script setup lang="ts">
import type { Schemas } from '@/api/client'
import { t } from '@/i18n'

defineProps<{ warnings?: Schemas['RuleWarning'][] }>()
</script>

<template>
  <p v-for="({ code, field, suggestion }, at) in warnings" :key="at" class="small warning" role="note">
    {{ t(`segments.${code}`, { field }) }}
    <code>{{ suggestion }}</code>
  </p>
</template>

<style scoped>
.warning {
  color: #8a5a12;
}
</style>
