#include "tests/ui/windowdriver.h"

#include <QApplication>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QTabBar>

namespace kc::test {

WindowDriver::WindowDriver()
{
    qputenv("XDG_DATA_HOME", m_home.filePath("data").toUtf8());
    qputenv("XDG_CONFIG_HOME", m_home.filePath("config").toUtf8());
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    restart();
}

void WindowDriver::restart()
{
    m_window.reset();
    m_window = std::make_unique<ui::MainWindow>();
    m_window->show();
    waitUntil([this] { return m_window->isVisible(); }, "the window");
}

void WindowDriver::click(const QString& name)
{
    auto& button = find(name);
    waitUntil([&] { return button.isVisible() && button.isEnabled(); }, qPrintable(name), 10s);
    QTest::mouseClick(&button, Qt::LeftButton);
}

void WindowDriver::type(const QString& name, const QString& text)
{
    auto& field = find<QLineEdit>(name);
    field.selectAll();
    QTest::keyClick(&field, Qt::Key_Delete);
    for (const QChar c : text) {
        if (c == u'\n')
            QTest::keyClick(&field, Qt::Key_Return);
        else
            QTest::sendKeyEvent(QTest::Click, &field, Qt::Key_A, QString(c), Qt::NoModifier);
    }
}

void WindowDriver::choose(const QString& name, const QString& item)
{
    auto& choice = find<QComboBox>(name);
    QTest::keyClick(&choice, Qt::Key_Home);
    for (int step = 0; step < choice.count() && choice.currentText() != item; ++step)
        QTest::keyClick(&choice, Qt::Key_Down);
    if (choice.currentText() != item)
        throw std::runtime_error("no item " + item.toStdString());
}

void WindowDriver::showTab(const QString& bar, const QString& title)
{
    auto& tabs = find<QTabBar>(bar);
    for (int index = 0; index < tabs.count(); ++index) {
        if (tabs.tabText(index) == title)
            QTest::mouseClick(&tabs, Qt::LeftButton, {}, tabs.tabRect(index).center());
    }
    QApplication::processEvents();
}

void WindowDriver::clickRow(const QString& table, int row)
{
    auto& view = find<QAbstractItemView>(table);
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.visualRect(view.model()->index(row, 0)).center());
}

void WindowDriver::sortBy(KeyColumn column)
{
    QHeaderView* header = find<QTableView>("ledger").horizontalHeader();
    const int section = static_cast<int>(column);
    QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                      {header->sectionViewportPosition(section) + header->sectionSize(section) / 2, 5});
    awaitViews();
}

QString WindowDriver::cell(const QString& table, int row, int column)
{
    return find<QAbstractItemView>(table).model()->index(row, column).data().toString();
}

void WindowDriver::connectTo(const QString& url)
{
    type("address", url);
    click("connect");
    waitUntil([this] { return m_window->currentInstance() != nullptr; }, "the connection");
}

void WindowDriver::scan()
{
    click("scan");
    waitUntil([this] { return !instance().scan().isRunning(); }, "the scan", 600s);
    awaitViews();
}

void WindowDriver::awaitViews()
{
    waitUntil([this] { return instance().views().isCurrent(); }, "the views");
}

void WindowDriver::pickFileWith(const QString& button, const QString& path)
{
    click(button);
    const QPointer dialog = &find<QFileDialog>();
    find<QLineEdit>("fileNameEdit").setText(path); // typing it would open the list of completions
    const auto accept =
        dialog->acceptMode() == QFileDialog::AcceptSave ? QDialogButtonBox::Save : QDialogButtonBox::Open;
    QTest::mouseClick(dialog->findChild<QDialogButtonBox*>()->button(accept), Qt::LeftButton);
    waitUntil([&] { return !dialog; }, "the file dialog to close");
}

void WindowDriver::saveWith(const QString& button, const QString& path)
{
    pickFileWith(button, path);
    waitUntil([&] { return banner().contains(path); }, "the file");
}

QPoint tileTitled(ui::TreemapView& map, const QString& title)
{
    for (const ui::Tile& tile : map.tiles()) {
        if (map.title(tile) == title)
            return tile.rect.topLeft().toPoint() + QPoint(3, 3);
    }
    throw std::runtime_error("no tile " + title.toStdString());
}

} // namespace kc::test
