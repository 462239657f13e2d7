import { mount } from 'svelte';
import './app.css';
import App from './App.svelte';
import { registration } from './client/registration.svelte';
import { notices } from './state/notices.svelte';

// Buttons send their commands without catching, and no refusal may pass in silence.
addEventListener('unhandledrejection', ({ reason }) => notices.fail(reason));
// Nor may a part of the page that failed to draw. A `ResizeObserver` that was merely put off has no `error`.
addEventListener('error', ({ error }) => error && notices.fail(error));

void registration.start();
mount(App, { target: document.body });
