<script setup lang="ts" generic="Item">
import type { Pages } from '@/composables/query'
import { t } from '@/i18n'
import EmptyNote from './EmptyNote.vue'
import ErrorNote from './ErrorNote.vue'

const props = defineProps<{ pages: Pages<Item>; empty: string }>()

function turn(cursor?: string): void {
  const { trail } = props.pages
  if (cursor) trail.push(cursor)
  else trail.pop()
}
</script>

<template>
  <ErrorNote v-if="pages.query.error" :error="pages.query.error" :retry="pages.query.reload" />
  <el-skeleton v-else-if="!pages.query.data" :rows="4" animated aria-busy="true" />
  <div v-else :aria-busy="pages.query.loading" class="stack">
    <slot v-if="pages.items.length" />
    <EmptyNote v-else :text="empty"><slot name="start" /></EmptyNote>
    <div v-if="pages.items.length || pages.trail.length" class="row end">
      <span v-if="pages.total" class="muted">
        {{ t(pages.total.capped ? 'totalOver' : 'total', { n: pages.total.n }) }}
      </span>
      <template v-if="pages.trail.length || pages.query.data.next_cursor">
        <span class="muted">{{ t('page', { n: pages.trail.length + 1 }) }}</span>
        <el-button :disabled="pages.query.loading || !pages.trail.length" @click="turn()">
          {{ t('previous') }}
        </el-button>
        <el-button
          :disabled="pages.query.loading || !pages.query.data.next_cursor"
          @click="turn(pages.query.data.next_cursor)"
        >
          {{ t('next') }}
        </el-button>
      </template>
    </div>
  </div>
</template>
