#include "ui/split/codeview.h"

#include <QClipboard>
#include <QGuiApplication>

namespace kc::ui {

CodeView::CodeView(Instance& instance, Generator generator, QWidget* option)
    : m_instance(instance)
    , m_generator(std::move(generator))
{
    m_language->setObjectName("language");
    m_language->setAccessibleName(tr("Language"));
    for (const Language language : {Language::Java, Language::Go, Language::Python, Language::TypeScript})
        m_language->addItem(languageName(language));
    m_names->setElideMode(Qt::ElideMiddle);
    QPushButton* copy = makeButton(tr("Copy"), "copyCode");
    QPushButton* saveFile = makeButton(tr("Save…"), "saveCode");
    for (QPushButton* button : {copy, saveFile})
        button->setAutoDefault(false);
    QVBoxLayout* code = column();
    code->addLayout(option ? row({m_names, nullptr, m_language, option, copy, saveFile})
                           : row({m_names, nullptr, m_language, copy, saveFile}));
    code->addWidget(m_text, 1);
    setLayout(column({makeCard(code)}));

    connect(m_language, &QComboBox::currentIndexChanged, this, &CodeView::generate);
    connect(m_names, &QTabBar::currentChanged, this, &CodeView::showFile);
    connect(copy, &QPushButton::clicked, this, [this] {
        QGuiApplication::clipboard()->setText(QString::fromUtf8(shownFile().text));
        emit m_instance.notice(tr("Copied %1.").arg(shownFile().name));
    });
    connect(saveFile, &QPushButton::clicked, this, &CodeView::save);
}

void CodeView::generate()
{
    m_files = m_generator(static_cast<Language>(m_language->currentIndex()));
    {
        const QSignalBlocker quiet(m_names);
        while (m_names->count() > 0)
            m_names->removeTab(0);
        for (const GeneratedFile& file : m_files)
            m_names->addTab(withoutMnemonics(file.name));
    }
    m_names->updateGeometry(); // a hidden tab bar does not do this itself
    showFile();
}

GeneratedFile CodeView::shownFile() const
{
    return m_files.empty() ? GeneratedFile() : m_files.at(static_cast<size_t>(m_names->currentIndex()));
}

void CodeView::showFile()
{
    m_text->setPlainText(QString::fromUtf8(shownFile().text));
}

void CodeView::save()
{
    askSavePath(this, tr("Save the code"), shownFile().name, [this, code = shownFile()](const QString& path) {
        m_instance.save(path, code.name, [code](ExportFile& file, const JobControl&) {
            return file.write(code.text.toStdString()).and_then([&] { return file.commit(); });
        });
    });
}

} // namespace kc::ui
