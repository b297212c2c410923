<?php
$name = $_GET['name'] ?? '';
echo '<title>', htmlspecialchars($name), '</title>';
ob_start();
?>
<p><?= htmlspecialchars($name) ?></p>
<p><?= $name ?></p>
<?php
printf('<i>%s</i>', $_GET['note'] ?? '');
echo '<main>' . ob_get_clean() . '</main>';
