<script setup lang="ts" generic="Data">
import type { Query } from '@/composables/query'
import ErrorNote from './ErrorNote.vue'

defineProps<{ query: Query<Data> }>()
defineSlots<{ default(props: { data: Data }): unknown }>()
</script>

<template>
  <ErrorNote v-if="query.error" :error="query.error" :retry="query.reload" />
  <slot v-if="query.data !== undefined" :data="query.data" />
  <el-skeleton v-else-if="!query.error" :rows="4" animated aria-busy="true" />
</template>
