<script setup lang="ts">
import { t } from '@/i18n'
import BrandMark from './BrandMark.vue'
import LanguageSwitch from './LanguageSwitch.vue'

defineProps<{ title: string; hint?: string }>()
</script>

<template>
  <main class="stack">
    <div class="row apart">
      <BrandMark />
      <LanguageSwitch />
    </div>
    <section class="card stack">
      <div>
        <h1>{{ title }}</h1>
        <p v-if="hint" class="muted">{{ hint }}</p>
      </div>
      <slot />
    </section>
    <p class="muted small promise">{{ t('promise') }}</p>
  </main>
</template>

<style scoped>
main {
  max-width: 460px;
  padding: 9vh 16px 32px;
  margin: auto;
}
.card {
  padding: 28px;
}
.promise {
  text-align: center;
}
</style>
