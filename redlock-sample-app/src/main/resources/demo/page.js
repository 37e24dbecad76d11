'use strict';

const getElement = (id) => document.getElementById(id);
const BADGE_CLASSES = { voter: 'good', young: 'warn', down: 'bad' };

function createElement(tag, ...children) {
  const created = document.createElement(tag);
  created.append(...children);
  return created;
}

function setBadge(badge, text, badgeClass) {
  badge.textContent = text;
  badge.className = `badge ${badgeClass}`;
}

// Cards are created once and then updated, so that a refresh cannot discard a click or move the focus.
function getCardQuery(template, index) {
  const list = getElement(`${template}s`);
  const card = list.children[index] ?? list.appendChild(getElement(template).content.firstElementChild.cloneNode(true));
  return (selector) => card.querySelector(selector);
}

async function postAction(path) {
  const response = await fetch(path, { method: 'POST' });
  getElement('error').textContent = response.ok ? '' : await response.text();
}

function renderNode(node, index) {
  const findInCard = getCardQuery('node', index);
  const frozen = node.processState === 'frozen';
  const admissionText = node.state === 'young' ? `, votes in ${Math.ceil(node.admissionWaitMillis / 1000)} s` : '';
  findInCard('h3').textContent = `Node ${index + 1}`;
  setBadge(findInCard('.badge'), node.state, BADGE_CLASSES[node.state]);
  findInCard('.address').textContent = node.address;
  findInCard('.process').textContent = node.processState + admissionText;
  findInCard('.freeze').textContent = frozen ? 'Thaw' : 'Freeze';
  findInCard('.kill').disabled = findInCard('.freeze').disabled = node.processState === 'killed';
  findInCard('.kill').onclick = () => postAction(`nodes/${index + 1}/kill`);
  findInCard('.freeze').onclick = () => postAction(`nodes/${index + 1}/${frozen ? 'thaw' : 'freeze'}`);
  findInCard('.restart').onclick = () => postAction(`nodes/${index + 1}/restart`);
}

function renderProduct(product, index) {
  const findInCard = getCardQuery('product', index);
  const oversold = product.sold + product.stock - product.initialStock;
  findInCard('h3').textContent = product.sku;
  setBadge(findInCard('.badge'), oversold > 0 ? `oversold by ${oversold}` : 'exact', oversold > 0 ? 'bad' : 'good');
  findInCard('.stock').textContent = product.stock;
  findInCard('.sold').textContent = `${product.sold} sold of ${product.initialStock}`;
  Object.assign(findInCard('progress'), { max: product.initialStock, value: product.stock });
  findInCard('.holder').textContent = product.holder;
  findInCard('tbody').replaceChildren(
    ...product.sales.map((sale) =>
      createElement('tr', createElement('td', sale.token), createElement('td', `Shop ${sale.soldBy}`))));
}

function renderState(state) {
  if (!state.available) {
    setBadge(getElement('quorum'), 'No majority: nothing is sold', 'bad');
  } else if (state.spareNodes === 0) {
    setBadge(getElement('quorum'), 'Locking, with no spare node', 'warn');
  } else {
    setBadge(getElement('quorum'), `Locking, and ${state.spareNodes} more may fail`, 'good');
  }
  state.nodes.forEach(renderNode);
  state.products.forEach(renderProduct);
  getElement('events').replaceChildren(...state.events.map((event) => createElement('li', event)));
}

async function refreshState() {
  try {
    renderState(await (await fetch('state')).json());
  } catch {
    setBadge(getElement('quorum'), 'The demo has stopped', 'bad');
  }
  setTimeout(refreshState, 250);
}

getElement('pause').onclick = () => postAction('holder/pause');
refreshState();
