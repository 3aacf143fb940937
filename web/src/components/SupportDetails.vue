<script setup lang="ts">
import { t } from '@/i18n'

// IDs and raw errors stay folded away until somebody is asked for them.
</script>

<template>
  <details class="muted small">
    <summary>{{ t('forSupport') }}</summary>
    <slot />
  </details>
</template>

<style scoped>
summary {
  cursor: pointer;
}
</style>
