import { mount } from 'svelte';
import './app.css';
import App from './App.svelte';
import { registration } from './client/registration.svelte';
import { notices } from './state/notices.svelte';

// Buttons send their commands without catching, and no refusal may pass in silence.
addEventListener('unhandledrejection', ({ reason }) => notices.fail(reason));

void registration.start();
mount(App, { target: document.body });
