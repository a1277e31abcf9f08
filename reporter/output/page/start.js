// Builds the page, once all else is defined.
{
  const [title, facts, cards] = COMMANDS.length ? commandsPage() : runPage();
  const footer = "Measured by dtop, which runs a lowest-priority burner on each CPU: what the burners lose is what everything else cost.";
  document.title = `dtop: ${title}`;
  TIP.id = "tip";
  TIP.hidden = true;
  document.body.append(html("h1", "", title), html("p", "", facts), html("main", "", ...cards), html("p", "", footer), TIP);

  let paintedWidth = 0;
  const paint = () => {
    if (paintedWidth === document.body.clientWidth) return;
    paintedWidth = document.body.clientWidth;
    PAINTERS.forEach((painter) => painter());
  };
  paint();
  new ResizeObserver(() => requestAnimationFrame(paint)).observe(document.body);
}
